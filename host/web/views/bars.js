/** One event, a bar for each row. */

import { bar, nameColumn, numberColumn } from "./columns.js";
import { eventPicker, search, toolbar } from "./controls.js";
import { countOf, rowsOf } from "./counts.js";
import { h } from "./dom.js";
import { grouped, percent, plural } from "./format.js";
import { Grid } from "./grid.js";
import { matcher } from "./pattern.js";
import { rowOpener } from "./places.js";

/** @import {Choice, Row, View} from "./types.js" */

/** @param {View} view @param {Choice} choice */
export function barsView(view, choice) {
  const { profile, by } = view;
  const nothing = "No row that matches has this event.";
  /** @type {Grid<Row>} */
  const grid = new Grid({ label: "Bars", nothing, choice, activate: rowOpener(view, choice) });
  const status = h("span", { class: "status", role: "status" });

  function draw() {
    const count = (/** @type {Row} */ row) => countOf(row.counts, choice.event);
    const [matches, whole] = [matcher(choice.filter), countOf(profile.total, choice.event)];
    const rows = rowsOf(view).filter((row) => count(row) > 0 && matches(row.name));
    const largest = rows.reduce((most, row) => Math.max(most, count(row)), 0);
    grid.setColumns(
      [
        nameColumn(by, rows),
        numberColumn(choice.event, rows, count),
        numberColumn("share", rows, count, (value) => percent(value, whole)),
        { label: "", kind: "track", width: "minmax(60px, 1fr)", cell: (row) => bar(count(row) / largest, "series-0") },
      ],
      1,
    );
    grid.setRows(rows);
    status.textContent = `${plural(rows.length, "row")}; ${grouped(whole)} ${choice.event} in all`;
  }

  draw();
  const controls = toolbar(search("Filter", choice, draw), eventPicker(profile.events, choice, draw), status);
  return h("div", { class: "view" }, controls, grid.element);
}

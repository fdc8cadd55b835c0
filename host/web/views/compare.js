/** What changed between two profiles. */

import { bar, nameColumn, numberColumn } from "./columns.js";
import { empty, eventPicker, facts, isNarrow, notice, search, toolbar } from "./controls.js";
import { fill, h } from "./dom.js";
import { grouped, plural, signed } from "./format.js";
import { Grid } from "./grid.js";
import { matcher } from "./pattern.js";

/** @import {Column} from "./grid.js" */
/** @import {Change, Choice, Diff} from "./types.js" */

/** @param {Change} change */
const growth = ({ before, after }) => (after ?? 0) - (before ?? 0);

/** @param {Change} change */
export function relative(change) {
  if (change.before === null) return "new";
  if (change.after === null) return "gone";
  if (change.before === 0 && change.after > 0) return "from 0";
  return `${growth(change) > 0 ? "+" : ""}${((100 * growth(change)) / (change.before || 1)).toFixed(2)}%`;
}

/** @param {Change[]} rows @param {Change} total @returns {Column<Change>[]} */
function columnsOf(rows, total) {
  const all = [...rows, total];
  const largest = all.reduce((most, row) => Math.max(most, Math.abs(growth(row))), 1);
  /** @param {Change} row */
  const diverging = (row) =>
    h(
      "span",
      { class: "diverging" },
      h("span", {}, bar(-growth(row) / largest, "series-0")),
      h("span", {}, bar(growth(row) / largest, "series-3")),
    );
  const sides = [
    numberColumn("before", all, (row) => row.before ?? undefined),
    numberColumn("after", all, (row) => row.after ?? undefined),
  ];
  const change = numberColumn("change", all, growth, signed);
  return [
    nameColumn("name", rows),
    ...(isNarrow() ? [change, ...sides] : [...sides, change]),
    {
      label: "relative",
      kind: "number",
      width: "112px",
      key: (row) => growth(row) / (row.before ?? 0),
      cell: relative,
    },
    { label: "fewer ← → more", kind: "track middle", width: "minmax(140px, 1fr)", cell: diverging },
  ];
}

/** @param {Diff} diff @param {Choice} choice */
export function compareView({ events, differences = [], warnings = [] }, choice) {
  if (!events.length) return empty("These profiles share no event", "Count the same events in both.");
  /** @type {Grid<Change>} */
  const grid = new Grid({ label: "Changes", choice, nothing: "No row that matches has changed." });
  const [totals, status] = [h("div"), h("span", { class: "status", role: "status" })];

  function draw() {
    const { event, total, rows } = events.find(({ event }) => event === choice.event) ?? events[0];
    const matches = matcher(choice.filter);
    grid.setColumns(columnsOf(rows, total));
    grid.setRows(
      rows.filter((row) => matches(row.name)),
      total,
    );
    status.textContent = `${plural(rows.length, "row")} changed`;
    const change = `${signed(growth(total))} (${relative(total)})`;
    fill(
      totals,
      facts([
        [`${event} before`, grouped(total.before ?? 0)],
        ["after", grouped(total.after ?? 0)],
        ["change", change],
      ]),
    );
  }

  draw();
  const controls = toolbar(
    search("Filter", choice, draw),
    eventPicker(
      events.map(({ event }) => event),
      choice,
      draw,
    ),
    status,
  );
  const remarks = [...differences.map((how) => `Not the same request: ${how}.`), ...warnings];
  return h(
    "div",
    { class: "view" },
    ...remarks.map((remark) => notice("warning", remark)),
    controls,
    totals,
    grid.element,
  );
}

/** Energy for each row with its margin, power against time, and the fit of power to events. */

import { bar, nameColumn, numberColumn } from "./columns.js";
import { empty, facts, notice, search, toolbar } from "./controls.js";
import { rowsOf, totalOf } from "./counts.js";
import { h } from "./dom.js";
import { grouped, percent, plural } from "./format.js";
import { Grid } from "./grid.js";
import { matcher } from "./pattern.js";
import { rowOpener } from "./places.js";
import { joules, powerPlot, watts } from "./power.js";

/** @import {Choice, Fit, Row, View} from "./types.js" */

/** @param {Fit} fit */
function fitNote({ base_w, energy_per_event_j, held_out_error, constant_error }) {
  const weights = Object.entries(energy_per_event_j).map(([event, energy]) => `${event} ${joules(energy)}`);
  const errors = `by ${percent(held_out_error, 1)}, where a constant power misses by ${percent(constant_error, 1)}`;
  return h(
    "details",
    { class: "hint" },
    h("summary", {}, `The fit to events misses held-out readings ${errors}.`),
    `It is ${watts(base_w)}, and for each event: ${weights.join(", ")}.`,
  );
}

/** @param {View} view @param {Choice} choice */
export function energyView(view, choice) {
  const { profile, by } = view;
  const { sampled } = profile;
  if (sampled?.total.energy_j === undefined) {
    const advice = profile.request?.power
      ? "There were too few readings of the power. Count for longer."
      : "Profile with `--power`, or `statsmod import` a power meter's file.";
    return empty("This profile has no energy", advice);
  }
  const { total, readings, dropped, peak_w = 0, fit } = sampled;
  const rows = rowsOf(view).filter((row) => row.energy_j);
  const [sized, whole] = [[...rows, totalOf(profile)], total.energy_j ?? 0];
  const energy = (/** @type {Row} */ row) => row.energy_j;
  /** @type {Grid<Row>} */
  const grid = new Grid({ label: "Energy", choice, activate: rowOpener(view, choice) });
  const track = (/** @type {Row} */ row) => rows.includes(row) && bar((row.energy_j ?? 0) / whole, "series-1");
  const relative = (/** @type {Row} */ row) => (row.energy_margin_j ?? 0) / (row.energy_j || 1);
  grid.setColumns(
    [
      nameColumn(by, rows),
      numberColumn("energy", sized, energy, joules),
      numberColumn("95% within", sized, relative, (share) => `±${percent(share, 1)}`),
      numberColumn("share", sized, energy, (value) => percent(value, whole)),
      numberColumn("mean power", sized, (row) => row.power_w, watts),
      numberColumn("samples", sized, (row) => row.samples),
      { label: "", kind: "track", width: "minmax(60px, 1fr)", cell: track },
    ],
    1,
  );
  function list() {
    const matches = matcher(choice.filter);
    grid.setRows(
      rows.filter((row) => matches(row.name)),
      totalOf(profile),
    );
  }

  list();
  const plot = view.power.length > 1 ? powerPlot(view, choice) : undefined;
  const figures = facts([
    ["energy", `${joules(whole)} ± ${joules(total.energy_margin_j ?? 0)}`],
    ["mean power", watts(total.power_w ?? 0)],
    ["peak power", watts(peak_w)],
    ["readings", grouped(readings)],
  ]);
  return h(
    "div",
    { class: "view" },
    dropped > 0 && notice("warning", `${plural(dropped, "sample")} came too fast for the link.`),
    h("div", { class: "sheet fitted" }, figures, plot?.element),
    fit && fitNote(fit),
    toolbar(search("Filter", choice, list), plot?.reset),
    grid.element,
  );
}

/** Energy for each row with its margin, power against time, and the fit of power to events. */

import { bar, nameColumn, numberColumn } from "./columns.js";
import { empty, facts, notice, search, toolbar } from "./controls.js";
import { rowsOf, totalOf } from "./counts.js";
import { h, svg } from "./dom.js";
import { grouped, percent, plural, scaled } from "./format.js";
import { Grid } from "./grid.js";
import { matcher } from "./pattern.js";
import { sourceOpener } from "./source.js";

/** @import {Choice, Fit, Row, Sampled, View} from "./types.js" */

/** @param {number} value */
export const joules = (value) => scaled(value, "J");

/** @param {number} value */
export const watts = (value) => scaled(value, "W");

/**
 * Power from 0 to its highest point, between two times. It takes the width of a timeline's chart.
 * @param {Sampled} sampled @param {number} start In seconds. @param {number} end @param {string} kind
 */
export function powerFigure({ trace = [], simulated }, start, end, kind) {
  const shown = trace.filter(([time]) => time >= start && time <= end);
  const top = Math.max(0, ...shown.map(([, power]) => power));
  const outline = shown.map(([time, power], at) => {
    const edge = at + 1 < shown.length ? (time + shown[at + 1][0]) / 2 : end;
    return `V${(1000 - (1000 * power) / top).toFixed(1)}H${((1000 * (edge - start)) / (end - start || 1)).toFixed(2)}`;
  });
  const path = svg("path", { class: "series-1", d: `M0 1000${outline.join("")}V1000Z` });
  return h(
    "figure",
    { class: kind },
    h("figcaption", {}, h("b", {}, simulated ? "simulated power" : "power"), top ? ` up to ${watts(top)}` : " none"),
    top > 0 && svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": "true" }, path),
  );
}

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
  if (!sampled?.trace || sampled.total.energy_j === undefined) {
    return empty("This profile has no energy", "Profile with `--power`, or `statsmod import` a power meter's file.");
  }
  const { trace, total, readings, dropped, peak_w = 0, fit } = sampled;
  const rows = rowsOf(profile).filter((row) => row.energy_j);
  const [sized, whole] = [[...rows, totalOf(profile)], total.energy_j ?? 0];
  const energy = (/** @type {Row} */ row) => row.energy_j;
  const grid = new Grid({ label: "Energy", activate: sourceOpener(view, choice) });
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
  const [start, end] = [trace[0][0], trace[trace.length - 1][0]];
  const axis = h("div", { class: "axis" }, ...[start, end].map((time) => h("span", {}, scaled(time, "s"))));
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
    h(
      "div",
      { class: "sheet fitted" },
      figures,
      h("div", { class: "plot" }, powerFigure(sampled, start, end, "power"), axis),
    ),
    fit && fitNote(fit),
    toolbar(search("Filter", choice, list)),
    grid.element,
  );
}

/** Every figure of every row. */

import { nameColumn, numberColumn, shareColumn } from "./columns.js";
import { eventPicker, notice, search, toggle, toolbar } from "./controls.js";
import { countOf, isBusy, own, rowsOf, totalOf } from "./counts.js";
import { h } from "./dom.js";
import { decimal, grouped, measure, percent, plural } from "./format.js";
import { Grid } from "./grid.js";
import { matcher } from "./pattern.js";
import { rowOpener } from "./places.js";
import { joules, watts } from "./power.js";

/** @import {Column} from "./grid.js" */
/** @import {Choice, Metric, Row, View} from "./types.js" */

/**
 * Figures that only some profiles have. Each gets a column if any row has it.
 * @type {{label: string, hint: string, of: (row: Row, event: string) => number | undefined, text?: typeof grouped}[]}
 */
const OPTIONAL = [
  { label: "energy", hint: "An estimate; the Energy view has its margin", of: (row) => row.energy_j, text: joules },
  { label: "mean power", hint: "An estimate", of: (row) => row.power_w, text: watts },
  { label: "PC samples", hint: "How many samples fell in it", of: (row) => row.samples },
  { label: "inclusive", hint: "With all that it calls", of: (row, event) => own(row.inclusive, event) },
  { label: "calls", hint: "How often it was called", of: (row) => row.calls },
  { label: "with_inner", hint: "With the loops inside it", of: (row, event) => own(row.loop?.whole, event) },
  { label: "depth", hint: "1 is an outermost loop", of: (row) => row.loop?.depth },
  { label: "entries", hint: "How often it was entered, where that is known", of: (row) => row.loop?.entries },
  { label: "iterations", hint: "How often its header ran, where that is known", of: (row) => row.loop?.iterations },
  { label: "mean_trips", hint: "Iterations for each entry", of: (row) => row.loop?.mean_trips, text: decimal },
];

/** @param {Metric} metric @param {Row[]} rows @returns {Column<Row>} */
function metricColumn({ name, unit, expression, sampling_ratio }, rows) {
  const column = numberColumn(
    name,
    rows,
    (row) => own(row.metrics, name),
    (value) => measure(value, unit),
  );
  const sampled = sampling_ratio === undefined ? "" : `, counted in ${percent(sampling_ratio, 1)} of the clocks`;
  return { ...column, hint: expression + sampled };
}

/**
 * The chosen event with its share, then the events that split the cycles, the other events, and the metrics.
 * @param {View} view
 * @param {string} lead
 * @param {Row[]} rows
 * @returns {Column<Row>[]}
 */
function columnsOf({ profile, by, stack }, lead, rows) {
  const [first, ...others] = [...new Set([lead, ...stack, ...profile.events])].map((event) =>
    numberColumn(event, rows, (row) => countOf(row.counts, event)),
  );
  const optional = OPTIONAL.filter(({ of }) => rows.some((row) => of(row, lead) !== undefined)).map(
    ({ label, hint, of, text }) => ({ ...numberColumn(label, rows, (row) => of(row, lead), text), hint }),
  );
  const metrics = (profile.metrics ?? []).map((metric) => metricColumn(metric, rows));
  return [
    nameColumn(by, rows, true),
    first,
    shareColumn((row) => countOf(row.counts, lead), countOf(profile.total, lead)),
    ...optional,
    ...metrics.filter(({ label }) => label === "cpi"),
    ...others,
    ...metrics.filter(({ label }) => label !== "cpi"),
  ];
}

/** @param {View} view @param {Choice} choice */
export function tableView(view, choice) {
  const { profile } = view;
  const [all, total] = [rowsOf(view), totalOf(profile)];
  const busy = all.filter(isBusy);
  /** @type {Grid<Row>} */
  const grid = new Grid({ label: "Counts", choice, activate: rowOpener(view, choice) });
  const status = h("span", { class: "status", role: "status" });

  function list() {
    const matches = matcher(choice.filter);
    const rows = (choice.idle ? all : busy).filter((row) => matches(row.name));
    status.textContent = `${grouped(rows.length)} of ${plural(all.length, "row")}`;
    grid.setRows(rows, total);
  }
  function rank() {
    const columns = columnsOf(view, choice.event, [...all, total]);
    const byEnergy = view.ranks_by_energy && choice.event === view.lead;
    grid.setColumns(columns, byEnergy ? columns.findIndex(({ label }) => label === "energy") : 1);
    list();
  }
  const idle = toggle(`Show ${grouped(all.length - busy.length)} idle`, choice, "idle", list);

  rank();
  return h(
    "div",
    { class: "view" },
    toolbar(
      search("Filter", choice, list),
      eventPicker(profile.events, choice, rank),
      all.length > busy.length && idle,
      status,
    ),
    profile.overlapping && notice("info", "Some rows share addresses, so they add up to more than the total."),
    grid.element,
  );
}

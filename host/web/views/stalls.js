/** Each row's cycles, split by what the CPU did in them. */

import { bar, nameColumn, numberColumn } from "./columns.js";
import { colourOf, empty, isNarrow, legend, search, toggle, toolbar } from "./controls.js";
import { countOf, rowsOf, sum, totalOf } from "./counts.js";
import { h, styled } from "./dom.js";
import { grouped, percent } from "./format.js";
import { Grid } from "./grid.js";
import { matcher } from "./pattern.js";
import { rowOpener } from "./places.js";

/** @import {Choice, Row, View} from "./types.js" */

/** @param {Row} row */
const cycles = (row) => countOf(row.counts, "cycles");

/** The clocks of `row` that went to the event `name`. Two instructions may share one. @param {Row} row @param {string} name */
const clocks = ({ counts }, name) =>
  countOf(counts, name) - (name === "instructions" ? countOf(counts, "dual_retires") : 0);

/** The events of the stack, and what they leave over in any of `rows`. @param {string[]} stack @param {Row[]} rows */
function partsOf(stack, rows) {
  const parts = stack.map((name, at) => ({
    name,
    colour: colourOf(at),
    of: (/** @type {Row} */ row) => clocks(row, name),
  }));
  const rest = (/** @type {Row} */ row) => Math.max(0, cycles(row) - sum(parts.map((part) => part.of(row))));
  return rows.some(rest) ? [...parts, { name: "not split", colour: "series-rest", of: rest }] : parts;
}

/** @param {View} view @param {Choice} choice */
export function stallsView(view, choice) {
  const { profile, stack, by } = view;
  if (!stack.length) {
    const advice =
      "Count `cycles` with `instructions` and the stall events. They are all counted unless `--events` names others.";
    return empty("These events do not split the cycles", advice);
  }
  const [all, total] = [rowsOf(view).filter(cycles), totalOf(profile)];
  const parts = partsOf(stack, all);
  const largest = all.reduce((most, row) => Math.max(most, cycles(row)), 0);

  /** @param {Row} row */
  const readings = (row) =>
    parts.map(({ name, colour, of }) => ({
      label: name,
      colour,
      value: grouped(of(row)),
      share: percent(of(row), cycles(row)),
    }));
  /** @param {Row} row */
  function split(row) {
    const label = readings(row)
      .map(({ label, value }) => `${label} ${value}`)
      .join(", ");
    const bars = parts.map((part) => bar(part.of(row) / cycles(row), part.colour));
    const width = `${choice.scale && row !== total ? (100 * cycles(row)) / largest : 100}%`;
    return styled(h("span", { class: "stack", role: "img", "aria-label": label }, ...bars), { width });
  }
  /** @type {Grid<Row>} */
  const grid = new Grid({
    label: "Cycles by cause",
    choice,
    activate: rowOpener(view, choice),
    describe: (row) => ({ title: `${row.name}: ${grouped(cycles(row))} cycles`, readings: readings(row) }),
  });
  /** @param {Row} row */
  const stalled = (row) => 1 - clocks(row, "instructions") / (cycles(row) || 1);
  const lost = {
    ...numberColumn("stalled", all, stalled, (it) => percent(it, 1)),
    hint: "Cycles that retired nothing",
  };
  const figures = [numberColumn("cycles", [total], cycles), ...(stack.includes("instructions") ? [lost] : [])];
  const bars = { label: "by cause", kind: "track", width: "minmax(165px, 1fr)", cell: split };
  const columns = [nameColumn(by, all), ...(isNarrow() ? [bars, ...figures] : [...figures, bars])];
  grid.setColumns(columns, columns.indexOf(figures[0]));
  function list() {
    const matches = matcher(choice.filter);
    grid.setRows(
      all.filter((row) => matches(row.name)),
      total,
    );
  }
  const scale = toggle("To scale", choice, "scale", () => grid.refresh());

  list();
  return h("div", { class: "view" }, toolbar(search("Filter", choice, list), scale, legend(parts)), grid.element);
}

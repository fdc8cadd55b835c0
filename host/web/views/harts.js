/** The harts side by side: what each did with its clocks, and its share of each row. */

import { nameColumn, numberColumn } from "./columns.js";
import { eventPicker, toolbar } from "./controls.js";
import { countOf, isBusy, rowsOf } from "./counts.js";
import { h } from "./dom.js";
import { grouped, hex, percent } from "./format.js";
import { Grid, shortGrid } from "./grid.js";

/** @import {Choice, Load, View} from "./types.js" */

/** @type {[keyof Load, string, string][]} */
const USES = [
  ["working", "working", "Neither spinning nor asleep"],
  ["spinning", "spinning", "In a loop that only waits"],
  ["asleep", "asleep", "Waiting for an interrupt"],
  ["contended", "behind another", "Waiting for the bus while another hart had it"],
];

/** @param {Load[]} loads @param {Choice} choice */
function loadsGrid(loads, choice) {
  const rows = loads.map((load) => ({ ...load, name: `hart ${load.hart}` }));
  const uses = USES.filter(([key]) => loads.some((load) => load[key] !== null)).map(([key, label, hint]) => {
    const text = (/** @type {number} */ count) => `${grouped(count)} (${percent(count, loads[0].cycles)})`;
    return { ...numberColumn(label, rows, (row) => row[key] ?? undefined, text), hint };
  });
  const columns = [nameColumn("hart", rows, true), numberColumn("cycles", rows, (it) => it.cycles), ...uses];
  return shortGrid("Harts", rows, columns, choice);
}

/** @param {View[]} harts @param {Choice} choice */
function waitsGrid(harts, choice) {
  const rows = harts.flatMap(({ profile: { hart, waits = [] } }) =>
    waits.map((wait) => ({ ...wait, hart, name: `${wait.function} at ${hex(wait.range[0])}` })),
  );
  const columns = [
    nameColumn("spins in", rows, true),
    numberColumn("hart", rows, (it) => it.hart),
    numberColumn("cycles", rows, (it) => it.cycles),
  ];
  rows.sort((a, b) => b.cycles - a.cycles);
  return rows.length > 0 && shortGrid("Waiting loops", rows, columns, choice);
}

/** @param {View} view @param {Choice} choice */
export function hartsView({ harts, loads, imbalance, by, profile }, choice) {
  const own = harts.map(
    (it) =>
      new Map(
        rowsOf(it)
          .filter(isBusy)
          .map((row) => [row.name, row.counts]),
      ),
  );
  const rows = [...new Set(own.flatMap((counts) => [...counts.keys()]))].map((name) => ({ name }));
  /** @type {Grid<{name: string}>} */
  const grid = new Grid({ label: "Counts of each hart", choice });
  function rank() {
    const columns = harts.map((it, at) =>
      numberColumn(`hart ${it.profile.hart}`, rows, ({ name }) => countOf(own[at].get(name), choice.event)),
    );
    grid.setColumns([nameColumn(by, rows, true), ...columns], 1);
    grid.setRows(rows);
  }
  rank();
  return h(
    "div",
    { class: "view" },
    loads.length > 0 && loadsGrid(loads, choice),
    imbalance !== null &&
      h("p", {}, `The imbalance is ${percent(imbalance, 1)}: the busiest hart worked that much more than the mean.`),
    waitsGrid(harts, choice),
    toolbar(eventPicker(profile.events, choice, rank)),
    grid.element,
  );
}

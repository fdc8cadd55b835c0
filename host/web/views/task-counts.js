/** A profile's counts, taken apart by task. */

import { countOf } from "./counts.js";

/** @import {CallNode, Counts, FlameNode, Row, Times, View} from "./types.js" */
/** @typedef {{name: string, total: number, runs?: Times}} TaskTotal */

/** @param {Counts} sums @param {Counts} counts */
function add(sums, counts) {
  for (const [event, count] of Object.entries(counts)) sums[event] = countOf(sums, event) + count;
  return sums;
}

/** The task of each node, which only its root names. @param {CallNode[]} nodes */
function ownersOf(nodes) {
  /** @type {(string | undefined)[]} */
  const owners = [];
  for (const { parent, task } of nodes) owners.push(parent === undefined ? task : owners[parent]);
  return owners;
}

/** Each task's total, and the event that it is of. @param {View} view @returns {{event: string, tasks: TaskTotal[]}} */
export function taskTotals({ profile: { realtime, calls, rows, events }, lead }) {
  if (realtime?.tasks.length)
    return { event: "cycles", tasks: realtime.tasks.map(({ name, runs }) => ({ name, total: runs.cycles, runs })) };
  const event = events.includes("cycles") ? "cycles" : lead;
  const owners = calls ? ownersOf(calls.nodes) : rows.map(({ task }) => task);
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [at, { counts }] of (calls?.nodes ?? rows).entries()) {
    const name = owners[at];
    if (name !== undefined) totals.set(name, (totals.get(name) ?? 0) + countOf(counts, event));
  }
  return { event, tasks: [...totals].map(([name, total]) => ({ name, total })) };
}

/** @param {CallNode[]} nodes @param {string} task @returns {Row[]} */
function functionsOf(nodes, task) {
  const owners = ownersOf(nodes);
  /** @type {Map<string, Required<Pick<Row, "name" | "counts" | "inclusive" | "calls">>>} */
  const rows = new Map();
  for (const [at, { name, calls, counts }] of nodes.entries()) {
    if (owners[at] !== task) continue;
    const row = rows.get(name) ?? { name, counts: {}, inclusive: {}, calls: 0 };
    rows.set(name, row);
    row.calls += calls;
    add(row.counts, counts);
    // A function that recurs is on the path several times, and holds these counts once.
    const path = new Set([name]);
    for (let up = nodes[at].parent; up !== undefined; up = nodes[up].parent) path.add(nodes[up].name);
    for (const holder of path) add(rows.get(holder)?.inclusive ?? {}, counts);
  }
  return [...rows.values()];
}

/** The outermost box of this name, and all under it. @param {FlameNode[]} boxes @param {string} task */
function branchOf(boxes, task) {
  /** @type {Map<number, number>} */
  const places = new Map();
  return boxes.flatMap((box, at) => {
    const parent = box.parent === null ? null : places.get(box.parent);
    if (parent === undefined || (parent === null && box.name !== task)) return [];
    places.set(at, places.size);
    return [{ ...box, parent }];
  });
}

/** `view` as if only `task` had run. Metrics are of all tasks, so it has none. @param {View} view @param {string} task @returns {View} */
export function narrowed(view, task) {
  const { passes, events, calls, source } = view.profile;
  const rows = functionsOf(calls?.nodes ?? [], task);
  const total = rows.reduce((sums, row) => add(sums, row.counts), {});
  const profile = { passes, events, calls, source, rows, total, other: {} };
  return { ...view, profile, by: "function", ranks_by_energy: false, flame: view.flame && branchOf(view.flame, task) };
}

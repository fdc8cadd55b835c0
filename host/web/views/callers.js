/** Who calls a function, and whom it calls, with the counts that go through each. */

import { nameColumn, numberColumn, shareColumn } from "./columns.js";
import { empty, facts, hint } from "./controls.js";
import { countOf, sum } from "./counts.js";
import { h } from "./dom.js";
import { grouped } from "./format.js";
import { functionList } from "./function-list.js";
import { Grid } from "./grid.js";

/** @import {CallNode, Choice, View} from "./types.js" */
/** @typedef {{name: string, count: number, calls: number}} Neighbour */

/** What stands for the caller of a node that has none. @param {CallNode} root */
const originOf = ({ trap, task }) => (trap ? "(a trap)" : task === undefined ? "(the start)" : `(task ${task})`);

/** @param {Map<string, Neighbour>} known @param {string} name */
function entry(known, name) {
  const neighbour = known.get(name) ?? { name, count: 0, calls: 0 };
  known.set(name, neighbour);
  return neighbour;
}

/**
 * A count goes to the caller of the outermost call of `name`, and to the callee of the innermost. So a recursion counts
 * once: the callers add up to the inclusive count, and so do the callees with the function's own.
 * @param {CallNode[]} nodes @param {string} name @param {string} event
 */
function neighboursOf(nodes, name, event) {
  /** @type {Map<string, Neighbour>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** For each node in a call of the function. @type {Map<number | undefined, {caller: Neighbour, callee?: Neighbour}>} */
  const ways = new Map();
  for (const [at, node] of nodes.entries()) {
    const [above, parent] = [ways.get(node.parent), nodes[node.parent ?? -1]];
    const callee = parent?.name === name ? entry(callees, node.name) : undefined;
    const caller = node.name === name ? entry(callers, parent?.name ?? originOf(node)) : undefined;
    for (const side of [caller, callee]) if (side) side.calls += node.calls;
    const way = caller ? { caller: above?.caller ?? caller } : above && { ...above, callee: above.callee ?? callee };
    if (!way) continue;
    ways.set(at, way);
    for (const side of Object.values(way)) if (side) side.count += countOf(node.counts, event);
  }
  return [callers, callees].map((known) => [...known.values()]);
}

/** @param {View} view @param {Choice} choice */
export function callersView(view, choice) {
  const nodes = view.profile.calls?.nodes ?? [];
  if (!nodes.length) return empty("This profile has no call paths", "Profile with `--calls`.");
  const byName = Map.groupBy(nodes, (node) => node.name);
  const functions = [...byName].map(([name, nodes]) => ({ name, nodes }));
  /** @param {{nodes: CallNode[]}} entry */
  const count = ({ nodes }) => sum(nodes.map(({ counts }) => countOf(counts, choice.event)));

  /** @param {string} label @param {string} heading @param {Neighbour[]} rows @param {number} whole */
  function part(label, heading, rows, whole) {
    if (!rows.length) return [h("h3", {}, label), hint("It called nothing.")];
    const activate = (/** @type {Neighbour} */ { name }) =>
      byName.has(name) && choice.open("callers", { function: name });
    const grid = new Grid({ label, short: true, choice, activate });
    const through = (/** @type {Neighbour} */ it) => it.count;
    grid.setColumns(
      [
        nameColumn(heading, rows, true),
        numberColumn(choice.event, rows, through),
        shareColumn(through, whole),
        numberColumn("calls", rows, (it) => it.calls),
      ],
      1,
    );
    grid.setRows(rows);
    return [h("h3", {}, label), grid.element];
  }
  /** @param {(typeof functions)[number]} chosen */
  function draw(chosen) {
    const [callers, callees] = neighboursOf(nodes, chosen.name, choice.event);
    const whole = sum(callers.map(({ count }) => count));
    return [
      facts([
        [`${choice.event}, with all that it calls`, grouped(whole)],
        ["its own", grouped(count(chosen))],
        ["calls", grouped(sum(callers.map(({ calls }) => calls)))],
      ]),
      ...part("Callers", "caller", callers, whole),
      ...part("Callees", "callee", callees, whole),
      hint("A recursion counts once: under the caller of the outermost call, and under the callee of the innermost."),
    ];
  }
  return functionList(view, choice, { functions, count, draw, other: "source" });
}

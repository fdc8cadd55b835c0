/** Runs as a table, with enough of each to tell it from the others. */

import { inWords } from "../views/controls.js";
import { h } from "../views/dom.js";
import { grouped } from "../views/format.js";
import { runBadges, when } from "./parts.js";

/** @import {Child} from "../views/dom.js" */
/** @import {Run} from "./types.js" */
/** @typedef {[heading: string, cell: (run: Run) => Child[]]} Column */

/** @type {Column[]} */
const COLUMNS = [
  [
    "run",
    ({ id, name, program, asked }) => [
      h("a", { href: `/runs/${id}`, id: `open-${id}` }, `${id}. ${name ?? program}`),
      h("small", {}, [name && program, asked].filter(Boolean).join(" ")),
    ],
  ],
  ["state", runBadges],
  [
    "result",
    ({ result, error }) => [result ? `${grouped(result.total)} ${result.event}` : h("small", {}, inWords(error ?? ""))],
  ],
  ["board", ({ board }) => [board]],
  ["user", ({ user }) => [user]],
  ["submitted", ({ submitted_at }) => [when(submitted_at)]],
];

/** @param {Run[]} runs @param {Column} first A column of the page's own. */
export function runTable(runs, first) {
  const columns = [first, ...COLUMNS];
  const line = (/** @type {Run} */ run) => h("tr", {}, ...columns.map(([, cell]) => h("td", {}, ...cell(run))));
  const head = h("thead", {}, h("tr", {}, ...columns.map(([heading]) => h("th", { scope: "col" }, heading))));
  return h("div", { class: "history" }, h("table", {}, head, h("tbody", {}, ...runs.map(line))));
}

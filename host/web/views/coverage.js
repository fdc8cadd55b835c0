/** What ran of each source file, and the lines of the chosen one. */

import { nameColumn, numberColumn } from "./columns.js";
import { isNarrow, toggle, toolbar } from "./controls.js";
import { own } from "./counts.js";
import { h } from "./dom.js";
import { grouped } from "./format.js";
import { Grid } from "./grid.js";

/** @import {Column} from "./grid.js" */
/** @import {Choice, FileCoverage, View} from "./types.js" */

/** @typedef {{name: string, file: FileCoverage, counts: Record<string, number[]>}} File */
/** @typedef {{line: number, count: number, ways: number[], text: string}} Line */

/** @param {number[]} counts */
const hit = (counts) => counts.filter(Boolean).length;

/** @param {number[]} counts */
const tally = (counts) => (counts.length ? `${grouped(hit(counts))} of ${grouped(counts.length)}` : "");

/** @param {string} kind @returns {Column<File>} */
const tallyColumn = (kind) => ({
  label: kind,
  kind: "number",
  width: "130px",
  key: ({ counts }) => (counts[kind].length ? hit(counts[kind]) / counts[kind].length : undefined),
  cell: ({ counts }) => tally(counts[kind]),
});

/** @param {FileCoverage} file @param {Record<string, string>} [text] @returns {Line[]} */
function linesOf({ lines, branches }, text) {
  /** @type {Map<number, number[]>} */
  const ways = new Map();
  for (const { line, taken, not_taken } of branches) ways.set(line, [...(ways.get(line) ?? []), taken, not_taken]);
  return Object.entries(lines).map(([line, count]) => ({
    line: Number(line),
    count,
    ways: ways.get(Number(line)) ?? [],
    text: own(text, line)?.trim() ?? "",
  }));
}

/** @param {Line} line */
const gap = ({ count, ways }) => (count ? (hit(ways) < ways.length ? "in part" : "") : "never ran");

/** @param {Line[]} lines @returns {Column<Line>[]} */
function lineColumns(lines) {
  const [line, ...figures] = [
    numberColumn("line", lines, (it) => it.line, String),
    numberColumn("times", lines, (it) => it.count),
    { label: "branches", kind: "number", width: "100px", cell: (/** @type {Line} */ it) => tally(it.ways) },
    { label: "missed", kind: "number", width: "96px", cell: (/** @type {Line} */ it) => h("strong", {}, gap(it)) },
  ];
  const width = `minmax(${8 * lines.reduce((most, it) => Math.max(most, it.text.length), 30) + 24}px, 1fr)`;
  const text = { label: "text", kind: "listing", width, cell: (/** @type {Line} */ it) => it.text };
  return isNarrow() ? [line, figures[0], text, ...figures.slice(1)] : [line, ...figures, text];
}

/** @param {View} view @param {Choice} choice */
export function coverageView({ profile: { coverage, source } }, choice) {
  /** @type {File[]} */
  const files = Object.entries(coverage?.files ?? {}).map(([name, file]) => ({
    name,
    file,
    counts: {
      lines: Object.values(file.lines),
      functions: file.functions.map((it) => it.count),
      branches: file.branches.flatMap((it) => [it.taken, it.not_taken]),
    },
  }));
  if (!files.length) return h("div");
  let chosen =
    files.find(({ name }) => name === choice.file) ?? files.find(({ name }) => own(source?.files, name)) ?? files[0];
  const heading = h("h2", { class: "grow", "aria-live": "polite" });
  const lines = new Grid({ label: "Lines", choice, kind: (/** @type {Line} */ line) => (gap(line) ? "missed" : "") });
  const list = new Grid({
    label: "Files",
    short: true,
    choice,
    selected: (/** @type {File} */ file) => file === chosen,
    activate: (file) => {
      [chosen, choice.file] = [file, file.name];
      draw();
    },
  });

  function draw() {
    const all = linesOf(chosen.file, own(source?.files, chosen.name));
    heading.textContent = chosen.name.replace(/^.*[/\\]/, "");
    lines.setColumns(lineColumns(all));
    lines.setRows(all.filter((line) => !choice.missed || gap(line)));
    list.refresh();
  }

  list.setColumns([nameColumn("file", files, true), ...["lines", "functions", "branches"].map(tallyColumn)]);
  list.setRows(files);
  list.reveal(chosen);
  draw();
  const filter = toggle("Only what was missed", choice, "missed", draw);
  return h("div", { class: "view" }, list.element, toolbar(heading, filter), lines.element);
}

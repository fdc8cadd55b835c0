/** Each function's source with its counts, and any line's disassembly on demand. */

import { numberColumn } from "./columns.js";
import { empty, hint, isNarrow, toggle } from "./controls.js";
import { countOf } from "./counts.js";
import { h, styled } from "./dom.js";
import { grouped, percent } from "./format.js";
import { functionList } from "./function-list.js";
import { Grid } from "./grid.js";
import { disassembly, hasText, sourceLines, weight } from "./listing.js";

/** @import {Column} from "./grid.js" */
/** @import {Line} from "./listing.js" */
/** @import {Choice, Listing, Profile, Source, View} from "./types.js" */

/** @param {Profile} profile @param {string} event */
const eventsShown = ({ events }, event) => [event, ...events.filter((it) => it === "instructions" && it !== event)];

/**
 * @param {Profile} profile
 * @param {string} event
 * @param {Line[]} lines
 * @param {Set<Line>} opened
 * @returns {Column<Line>[]}
 */
function columnsOf(profile, event, lines, opened) {
  const whole = countOf(profile.total, event);
  const hottest = lines.reduce((most, line) => Math.max(most, weight(line.pieces, event)), 1);
  const longest = lines.reduce((most, line) => Math.max(most, line.text.length + (line.note?.length ?? 0)), 30);
  const widest = lines.reduce((most, line) => Math.max(most, line.place.length + (line.kind === "text" ? 2 : 0)), 4);
  /** @param {Line} line */
  function heat(line) {
    const count = weight(line.pieces, event);
    return (
      count > 0 && styled(h("span", { class: "heat" }, percent(count, whole)), { "--heat": String(count / hottest) })
    );
  }
  /** @param {string} name @returns {Column<Line>} */
  const counts = (name) => ({
    ...numberColumn(name, lines, (line) => weight(line.pieces, name)),
    key: undefined,
    // An instruction with no counts of its own shares those above it.
    cell: ({ kind, pieces }) => (pieces.length ? grouped(weight(pieces, name)) : kind === "code" && "│"),
  });
  /** @param {Line} line */
  const place = (line) =>
    (line.kind === "text" && line.pieces.length ? `${opened.has(line) ? "▾" : "▸"} ` : "") + line.place;
  const indented = (/** @type {string} */ text) =>
    isNarrow() ? text.replace(/^ +/, (it) => it.slice(0.75 * it.length)) : text;
  /** @param {Line} line */
  const code = ({ kind, text, note }) =>
    h(
      "span",
      {},
      note && kind === "code" ? text.padEnd(30) : indented(text),
      h("span", { class: "muted" }, note && `  ${note}`),
    );
  return [
    { label: "share", kind: "number", width: "64px", cell: heat },
    // On a phone they would push the text out of sight, so there they are in the read-out.
    ...(isNarrow() ? [] : eventsShown(profile, event).map(counts)),
    { label: "line", kind: "number place", width: `${widest * 8 + 20}px`, cell: place },
    { label: "", kind: "listing", width: `minmax(${longest * 8 + 24}px, 1fr)`, cell: code },
  ];
}

/** One function, with the cursor on the chosen line or else on the hottest. @param {Profile} profile @param {Source} source @param {Listing} listing @param {Choice} choice */
function codeOf(profile, source, listing, choice) {
  const text = sourceLines(listing, source);
  const lines = text.length ? text : disassembly(listing.pieces);
  const opened = new Set(choice.disassembly ? lines : []);
  const heat = (/** @type {Line} */ line) => weight(line.pieces, choice.event);
  const [asked, hottest] = [lines.filter((it) => it.place === choice.line), lines.filter((it) => it.kind !== "file")];
  const [start] = (asked.length ? asked : hottest).toSorted((a, b) => heat(b) - heat(a));
  /** @param {Line} line */
  const describe = ({ text, pieces }) => ({
    title: text.trim(),
    readings: eventsShown(profile, choice.event).map((label) => ({ label, value: grouped(weight(pieces, label)) })),
  });
  /** @type {Grid<Line>} */
  const grid = new Grid({
    label: "Code",
    kind: (line) => line.kind,
    selected: (line) => line === start,
    describe: isNarrow() ? describe : undefined,
    activate(line) {
      if (!opened.delete(line)) opened.add(line);
      unfold();
    },
  });
  function unfold() {
    const rows = lines.flatMap((line) =>
      line.kind === "text" && opened.has(line) ? [line, ...disassembly(line.pieces)] : [line],
    );
    grid.setColumns(columnsOf(profile, choice.event, rows, opened));
    grid.setRows(rows);
  }

  unfold();
  grid.reveal(start);
  const advice = "It has no counts by source line. Build it with `-g`, and profile with `--annotate`.";
  return [grid.element, hint(text.length ? "Click a line for its instructions." : advice)];
}

/** @param {View} view @param {Choice} choice */
export function sourceView(view, choice) {
  const { source } = view.profile;
  if (!source?.listings.length)
    return empty("This profile holds no code", "Profile with `--annotate`. Build with `-g` for source lines.");
  const functions = source.listings.map((listing) => ({ name: listing.function, listing }));
  return functionList(view, choice, {
    functions,
    // The hottest is often a library's, and a listing with no text makes a poor start.
    preferred: functions.filter(({ listing }) => hasText(listing, source)),
    count: ({ listing }) => weight(listing.pieces, choice.event),
    draw: ({ listing }) => codeOf(view.profile, source, listing, choice),
    other: "callers",
    controls: (redraw) => [toggle("Disassembly", choice, "disassembly", redraw)],
  });
}

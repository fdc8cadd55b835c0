/** Each function's source with its counts, and any line's disassembly on demand. */

import { nameColumn, numberColumn, shareColumn } from "./columns.js";
import { empty, eventPicker, search, tick, toolbar } from "./controls.js";
import { countOf } from "./counts.js";
import { h, styled } from "./dom.js";
import { grouped, percent } from "./format.js";
import { Grid } from "./grid.js";
import { disassembly, hasText, sourceLines, weight } from "./listing.js";
import { matcher } from "./pattern.js";

/** @import {Column} from "./grid.js" */
/** @import {Line} from "./listing.js" */
/** @import {Choice, Listing, Profile, Row, View} from "./types.js" */

/**
 * What a click on a row of another view does, if the profile has code to show.
 * @param {View} view
 * @param {Choice} choice
 * @returns {((row: Row) => void) | undefined}
 */
export function sourceOpener({ profile }, choice) {
  if (!profile.source) return undefined;
  const known = new Set(profile.source.listings.map((listing) => listing.function));
  return (row) => {
    const name = [row.name, row.frames?.at(-1)?.function].find((name) => name && known.has(name));
    if (!name) return;
    choice.function = name;
    choice.open("source");
  };
}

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
  const longest = lines.reduce((most, line) => Math.max(most, line.text.length + (line.note?.length ?? 0)), 40);
  const widest = lines.reduce((most, line) => Math.max(most, line.place.length), 10);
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
  /** @param {Line} line */
  const code = ({ kind, text, note }) =>
    h("span", {}, note && kind === "code" ? text.padEnd(30) : text, h("span", { class: "muted" }, note && `  ${note}`));
  return [
    { label: "share", kind: "number", width: "72px", cell: heat },
    ...[event, ...profile.events.filter((name) => name === "instructions" && name !== event)].map(counts),
    { label: "line", kind: "number place", width: `${widest * 8 + 24}px`, cell: place },
    { label: "", kind: "listing", width: `minmax(${longest * 8 + 24}px, 1fr)`, cell: code },
  ];
}

/** @param {View} view @param {Choice} choice */
export function sourceView({ profile }, choice) {
  const { source } = profile;
  if (!source?.listings.length) {
    return empty(
      "This profile holds no code",
      "Profile with `--by line`, or tick “Annotated source” in the lab. Build with `-g` for source lines.",
    );
  }
  const functions = source.listings.map((listing) => ({ name: listing.function, listing }));
  /** @param {{listing: Listing}} entry */
  const count = ({ listing }) => weight(listing.pieces, choice.event);
  // The hottest is often a library's, and a listing with no text makes a poor start.
  const readable = functions.filter(({ listing }) => hasText(listing, source));
  let chosen =
    functions.find(({ name }) => name === choice.function) ??
    (readable.length ? readable : functions).reduce((a, b) => (count(b) > count(a) ? b : a));
  let showAll = false;
  /** @type {Line[]} */
  let lines = [];
  /** @type {Set<Line>} */
  const opened = new Set();
  const status = h("span", { class: "status", role: "status" });

  /** @type {Grid<typeof chosen>} */
  const index = new Grid({
    label: "Functions",
    selected: (entry) => entry === chosen,
    activate(entry) {
      [chosen, choice.function] = [entry, entry.name];
      index.refresh();
      show();
    },
  });
  /** @type {Grid<Line>} */
  const code = new Grid({
    label: "Code",
    kind: (line) => line.kind,
    activate(line) {
      if (!opened.delete(line)) opened.add(line);
      unfold();
    },
  });

  function unfold() {
    const rows = lines.flatMap((line) =>
      line.kind === "text" && opened.has(line) ? [line, ...disassembly(line.pieces)] : [line],
    );
    code.setColumns(columnsOf(profile, choice.event, rows, opened));
    code.setRows(rows);
  }
  const show = () => {
    const text = sourceLines(chosen.listing, source);
    lines = text.length ? text : disassembly(chosen.listing.pieces);
    status.textContent = text.length
      ? "Click a line for its instructions"
      : "No counts by source line here: that takes -g and --by line";
    opened.clear();
    if (showAll) for (const line of lines) opened.add(line);
    unfold();
    const heat = (/** @type {Line} */ line) => weight(line.pieces, choice.event);
    // The grid has no height to scroll in until it is in the document.
    if (lines.length) queueMicrotask(() => code.reveal(lines.reduce((a, b) => (heat(b) > heat(a) ? b : a))));
  };
  function list() {
    const matches = matcher(choice.filter);
    index.setRows(functions.filter(({ name }) => matches(name)));
  }
  function rank() {
    const names = { ...nameColumn("function", functions), width: "minmax(80px, 1fr)" };
    index.setColumns([names, shareColumn(count, countOf(profile.total, choice.event))], 1);
    list();
    show();
  }
  const everything = tick("Disassembly", showAll, (checked) => {
    showAll = checked;
    show();
  });

  rank();
  queueMicrotask(() => index.reveal(chosen));
  const controls = toolbar(
    search("Filter", choice, list),
    eventPicker(profile.events, choice, rank),
    everything,
    status,
  );
  return h("div", { class: "view" }, controls, h("div", { class: "source" }, index.element, code.element));
}

/** The kinds of column that the views' grids share. */

import { h, styled } from "./dom.js";
import { grouped, percent } from "./format.js";
import { labeller } from "./names.js";

/** @import {Column} from "./grid.js" */

/**
 * @template {{name: string}} T
 * @param {string} label
 * @param {T[]} rows
 * @returns {Column<T>}
 */
export function nameColumn(label, rows, grows = false) {
  const longest = rows.reduce((most, row) => Math.max(most, row.name.length), 14);
  const least = `min(${Math.min(longest, 46) * 8 + 24}px, max(36vw, 180px))`;
  const labelOf = labeller(rows.map((row) => row.name));
  return {
    label,
    kind: "name",
    width: grows ? `minmax(${least}, 1fr)` : least,
    key: (row) => row.name.toLowerCase(),
    cell: (row) => labelOf(row.name),
  };
}

/**
 * A column that is wide enough for every digit of its figures in `rows`.
 * @template T
 * @param {string} label
 * @param {T[]} rows
 * @param {(row: T) => number | undefined} key
 * @param {(value: number) => string} text
 * @returns {Column<T>}
 */
export function numberColumn(label, rows, key, text = grouped) {
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(key(row) ?? 0)), 0);
  const width = Math.max(label.length * 7.4 + 34, Math.max(text(largest).length, 6) * 8.4 + 24);
  const cell = (/** @type {T} */ row) => {
    const value = key(row);
    return value ? text(value) : h("span", { class: "faint" }, value === 0 ? text(0) : "–");
  };
  return { label, kind: "number", width: `${Math.ceil(width)}px`, key, cell };
}

/** @param {number} share Of the room, from 0 to 1. @param {string} colour */
export const bar = (share, colour) =>
  share > 0 && styled(h("i", { class: `bar ${colour}` }), { width: `${100 * Math.min(share, 1)}%` });

/**
 * A share of `whole` in figures, over a bar of it.
 * @template T
 * @param {(row: T) => number | undefined} key
 * @param {number} whole
 * @returns {Column<T>}
 */
export function shareColumn(key, whole) {
  const cell = (/** @type {T} */ row) => {
    const count = key(row);
    return !!count && h("span", { class: "share" }, bar(count / whole, "tint"), h("span", {}, percent(count, whole)));
  };
  return { label: "share", kind: "number", width: "96px", key, cell };
}

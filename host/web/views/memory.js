/** How deep each stack got, and which variables put each other out of the data cache. */

import { nameColumn, numberColumn } from "./columns.js";
import { h } from "./dom.js";
import { percent } from "./format.js";
import { shortGrid } from "./grid.js";

/** @import {Column} from "./grid.js" */
/** @import {View} from "./types.js" */

/**
 * @template T
 * @param {string} label
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {string} otherwise What to say if there are no rows.
 */
function part(label, rows, columns, otherwise) {
  return [h("h2", {}, label), rows.length ? shortGrid(label, rows, columns) : h("p", {}, otherwise)];
}

/** @param {View} view */
export function memoryView({ profile: { data } }) {
  const stacks = data?.stacks ?? [];
  const conflicts = (data?.conflicts ?? []).map(({ rows: [first, second], sets, misses }) => ({
    name: `${first} and ${first === second ? "itself" : second}`,
    sets,
    misses,
  }));
  const ofStacks = [
    nameColumn("stack", stacks, true),
    numberColumn("most used", stacks, (it) => it.used),
    numberColumn("bytes", stacks, (it) => it.size),
    numberColumn(
      "share",
      stacks,
      (it) => it.used / it.size,
      (share) => percent(share, 1),
    ),
  ];
  const ofConflicts = [
    nameColumn("evict each other", conflicts, true),
    numberColumn("misses", conflicts, (it) => it.misses),
    numberColumn("sets", conflicts, (it) => it.sets),
  ];
  return h(
    "div",
    { class: "view" },
    ...part("Stacks", stacks, ofStacks, "No stack's depth was measured."),
    ...part("Conflicts", conflicts, ofConflicts, "No conflict in the data cache was found."),
  );
}

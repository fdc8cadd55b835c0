/** How deep each stack got, and which variables put each other out of the data cache. */

import { nameColumn, numberColumn } from "./columns.js";
import { h } from "./dom.js";
import { percent } from "./format.js";
import { shortGrid } from "./grid.js";

/** @import {Choice, View} from "./types.js" */

/** @param {View} view @param {Choice} choice */
export function memoryView({ profile: { data } }, choice) {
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
    h("h2", {}, "Stacks"),
    stacks.length ? shortGrid("Stacks", stacks, ofStacks, choice) : "No stack's depth was measured.",
    h("h2", {}, "Conflicts"),
    conflicts.length
      ? shortGrid("Conflicts", conflicts, ofConflicts, choice)
      : "No conflict in the data cache was found.",
  );
}

/** How the lengths of a region's runs are spread, and which was the longest. */

import { bar, numberColumn } from "./columns.js";
import { empty, hint, prose } from "./controls.js";
import { h } from "./dom.js";
import { grouped, percent, plural } from "./format.js";
import { Grid } from "./grid.js";

/** @import {Bin, Choice, View} from "./types.js" */

/** @param {Bin[]} bins @param {number} whole @param {Choice} choice */
function histogram(bins, whole, choice) {
  const count = (/** @type {Bin} */ bin) => bin.count;
  const most = Math.max(...bins.map(count));
  const grid = new Grid({ label: "Histogram", choice });
  grid.setColumns([
    { ...numberColumn("from", bins, (bin) => bin.min), hint: "None had fewer cycles" },
    { ...numberColumn("to", bins, (bin) => bin.max), hint: "None had more cycles" },
    numberColumn("times", bins, count),
    { label: "", kind: "track", width: "minmax(100px, 1fr)", cell: (bin) => bar(bin.count / most, "series-0") },
    numberColumn("share", bins, count, (value) => percent(value, whole)),
  ]);
  grid.setRows(bins);
  return grid.element;
}

/** @param {View} view @param {Choice} choice */
export function regionView({ profile: { region } }, choice) {
  if (!region?.histogram?.length)
    return empty("This profile has no histogram", "It needs a design with `[tasks]`, and a region that has ended.");
  const { histogram: bins, count, max, longest_after: before } = region;
  const longest = (/** @type {number} */ before) =>
    `The longest was number ${grouped(before + 1)}, with ${plural(max, "cycle")}; \`--skip ${before} --times 1\` profiles it alone.`;
  return h(
    "div",
    { class: "view" },
    before !== undefined && h("p", {}, ...prose(longest(before))),
    histogram(bins, count, choice),
    hint("Lengths are in cycles. Longer ones have wider bins, and empty bins are left out."),
  );
}

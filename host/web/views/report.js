/** The entry of the offline report, which carries its data in the page. */

import { compareView } from "./compare.js";
import { button, empty } from "./controls.js";
import { fill, h, save } from "./dom.js";
import { frame } from "./frame.js";
import { results, TABS } from "./results.js";
import { summary } from "./summary.js";

/** @import {Profile, Tab, View} from "./types.js" */

/** @param {string} name @param {Profile} profile */
function downloadButton(name, profile, kind = "") {
  const text = () => JSON.stringify(profile, null, 2).replace(/\{\s*"digits": "(\d+)"\s*\}/g, "$1");
  return button(`Download ${name}`, () => save(name, new Blob([text(), "\n"], { type: "application/json" })), kind);
}

/** @param {View} view */
function exportView({ profile, harts }) {
  return empty(
    harts.length ? "This file holds the harts' sum, and the profile of each" : "This file holds the whole profile",
    "Download it, and `statsmod report profile.json --format FORMAT` writes `csv`, `pprof`, `callgrind`, `folded`, `gem5`, `perfetto` and the other formats.",
    downloadButton("profile.json", profile, "primary"),
    ...harts.map(({ profile }) => downloadButton(`hart-${profile.hart}.json`, profile)),
  );
}

/** @type {View} */
const view = JSON.parse(document.getElementById("view")?.textContent ?? "");
const { diff, baseline = "an earlier profile" } = view;
/** @type {Tab[]} */
const comparison = diff ? [{ id: "compare", label: "Comparison", draw: (_, choice) => compareView(diff, choice) }] : [];

fill(
  frame(h("span", { class: "grow muted" }, "Profile report")),
  summary(view, view.profile.program ?? "Profile", diff && h("span", { class: "muted" }, `compared with ${baseline}`)),
  results(view, [...comparison, ...TABS, { id: "export", label: "Export", draw: () => exportView(view) }]),
);

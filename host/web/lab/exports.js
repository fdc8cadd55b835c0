/** A download for each format that a run's profile allows. */

import { picker, toolbar } from "../views/controls.js";
import { h } from "../views/dom.js";
import { download } from "./api.js";
import { action } from "./parts.js";

/** @import {Choice, View} from "../views/types.js" */

/** @param {string} id The run's. @param {View} view @param {Choice} choice */
export function exportsView(id, { formats = [], profile }, choice) {
  const errors = h("div", { class: "errors" });
  let rank_by = choice.event;
  const items = formats.map(({ name, file, description }) => {
    const hart = choice.hart === undefined ? "" : `&hart=${choice.hart}`;
    const path = () => `/runs/${id}/report?${new URLSearchParams({ format: name, rank_by })}${hart}`;
    const button = action(name, errors, () => download(path(), file));
    return h("li", {}, button, h("span", {}, description, h("span", { class: "hint" }, file)));
  });
  const hint = h("span", { class: "hint" }, "For the formats that rank by one event, or show only one.");
  const ranks = [...profile.events, ...(profile.sampled?.total.energy_j === undefined ? [] : ["energy"])];
  const controls = toolbar(
    picker("Rank by", ranks, rank_by, (chosen) => {
      rank_by = chosen;
    }),
    hint,
  );
  return h("div", { class: "view" }, controls, errors, h("ul", { class: "exports" }, ...items));
}

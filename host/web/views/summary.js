/** The heading of a profile: what ran, on what, and how far its figures can be trusted. */

import { facts, notice } from "./controls.js";
import { own } from "./counts.js";
import { h } from "./dom.js";
import { decimal, grouped, plural, scaled } from "./format.js";

/** @import {Child} from "./dom.js" */
/** @import {Region, View} from "./types.js" */

/** @param {Region} region */
function regionNote({ name, count, min, mean, max, unfinished }) {
  const times = count ? ` Cycles: min ${grouped(min)}, mean ${decimal(mean)}, max ${grouped(max)}.` : "";
  const last = unfinished ? ` A last run of ${grouped(unfinished)} cycles had not ended.` : "";
  return notice("info", `The region ${name} ended ${plural(count, "time")}.${times}${last}`);
}

/** @param {View} view */
function figures({ profile, lead, seconds, harts }) {
  const { total, clock_hz, passes, exit_status, cpu, task, context, modes, repeatable, hart } = profile;
  const [cycles, instructions] = [own(total, "cycles"), own(total, "instructions")];
  return facts([
    [lead, grouped(total[lead])],
    cycles !== undefined && seconds !== null && ["time", scaled(seconds, "s")],
    !!cycles && !!instructions && ["cycles per instruction", decimal(cycles / instructions)],
    !!(cpu || clock_hz) && ["CPU", [cpu, clock_hz && scaled(clock_hz, "Hz")].filter(Boolean).join(", ")],
    hart === undefined ? harts.length > 0 && ["harts", String(harts.length)] : ["hart", String(hart)],
    ["passes", grouped(passes)],
    task !== undefined ? ["task", task] : context !== undefined && ["context", String(context)],
    !!modes && ["modes", modes.join(", ")],
    repeatable === false && ["repeatable", "no"],
    exit_status !== undefined && ["exit status", String(exit_status)],
  ]);
}

/** @param {View} view @param {string} title @param {Child[]} beside What follows the title on its line. */
export function summary(view, title, ...beside) {
  const { profile, caveat, warnings } = view;
  const badge = h(
    "span",
    { class: `badge ${caveat === null ? "good" : "warn"}` },
    caveat === null ? "exact" : "NOT EXACT",
  );
  return h(
    "header",
    { class: "summary" },
    h("div", { class: "title" }, h("h1", {}, title), badge, ...beside),
    figures(view),
    profile.region && regionNote(profile.region),
    ...warnings.map((warning) => notice("warning", warning)),
  );
}

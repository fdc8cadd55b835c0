/** The views of a profile, as tabs. The address's fragment names the open one, so a link leads to it. */

import { barsView } from "./bars.js";
import { caveat, picker } from "./controls.js";
import { own } from "./counts.js";
import { coverageView } from "./coverage.js";
import { fill, h } from "./dom.js";
import { energyView } from "./energy.js";
import { flameView } from "./flame.js";
import { hartsView } from "./harts.js";
import { memoryView } from "./memory.js";
import { regionView } from "./region.js";
import { scheduleView } from "./schedule.js";
import { sourceView } from "./source.js";
import { stallsView } from "./stalls.js";
import { tableView } from "./table.js";
import { taskTotals } from "./task-counts.js";
import { tasksView } from "./tasks.js";
import { timelineView } from "./timeline.js";
import { hideTip } from "./tooltip.js";

/** @import {Choice, Tab, View} from "./types.js" */

/** @type {Tab[]} */
export const TABS = [
  { id: "table", label: "Table", draw: tableView },
  { id: "bars", label: "Bars", draw: barsView },
  { id: "stalls", label: "Stalls", draw: stallsView },
  { id: "energy", label: "Energy", draw: energyView },
  { id: "timeline", label: "Timeline", draw: timelineView },
  { id: "harts", label: "Harts", draw: hartsView, suits: (view) => view.harts.length > 0 },
  { id: "tasks", label: "Tasks", draw: tasksView, suits: (view) => taskTotals(view).tasks.length > 0 },
  { id: "schedule", label: "Schedule", draw: scheduleView, suits: (view) => view.profile.realtime },
  { id: "region", label: "Region", draw: regionView, suits: (view) => view.profile.region },
  { id: "memory", label: "Memory", draw: memoryView, suits: (view) => view.profile.data },
  { id: "coverage", label: "Coverage", draw: coverageView, suits: (view) => view.profile.coverage },
  { id: "flame", label: "Flame graph", draw: flameView },
  { id: "source", label: "Source", draw: sourceView },
];

/**
 * @param {View} view
 * @param {Tab[]} offered The first is open unless the address names another.
 * @param {AbortSignal} [signal] Ends its watch on the address.
 */
export function results(view, offered, signal) {
  const tabs = offered.filter(({ suits }) => !suits || suits(view));
  /** @type {Choice} */
  const choice = { event: view.lead, filter: "", open };
  const panel = h("div", { class: "panel", role: "tabpanel", id: "panel" });
  const buttons = tabs.map(({ id, label }) =>
    h(
      "button",
      { type: "button", role: "tab", id: `tab-${id}`, "aria-controls": "panel", onclick: () => open(id, true) },
      label,
    ),
  );
  const current = () =>
    Math.max(
      0,
      tabs.findIndex(({ id }) => `#${id}` === location.hash),
    );

  function draw() {
    const shown = current();
    for (const [at, button] of buttons.entries()) {
      button.setAttribute("aria-selected", String(at === shown));
      button.tabIndex = at === shown ? 0 : -1;
    }
    hideTip();
    panel.setAttribute("aria-labelledby", buttons[shown].id);
    const own = view.harts.find(({ profile }) => profile.hart === choice.hart && tabs[shown].id !== "harts");
    fill(panel, tabs[shown].draw({ ...view, ...own }, choice));
  }
  /** Only a jump from one view into another is a step for Back to undo. @param {string} id */
  function open(id, replace = false) {
    history[replace ? "replaceState" : "pushState"](null, "", `#${id}`);
    draw();
    buttons[current()].focus();
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const to = own({ ArrowRight: current() + 1, ArrowLeft: current() - 1, Home: 0, End: -1 }, event.key);
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    open(tabs[(to + tabs.length) % tabs.length].id, true);
  }

  addEventListener("hashchange", draw, { signal });
  draw();
  const doubts = view.diff?.caveats?.join("; ") || view.caveat;
  const list = h("div", { class: "tabs", role: "tablist", "aria-label": "Views", onkeydown }, ...buttons);
  const harts = picker("Hart", ["all", ...view.harts.map(({ profile }) => String(profile.hart))], "all", (hart) => {
    choice.hart = hart === "all" ? undefined : Number(hart);
    draw();
  });
  return h(
    "section",
    { class: "results" },
    doubts !== null && caveat(doubts),
    view.harts.length > 0 && harts,
    list,
    panel,
  );
}

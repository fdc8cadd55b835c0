/** The views of a profile, as tabs. */

import { barsView } from "./bars.js";
import { callersView } from "./callers.js";
import { chosenTab, readChoice } from "./choice.js";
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
  { id: "stalls", label: "Stalls", draw: stallsView, suits: (view) => view.by !== "data" },
  { id: "energy", label: "Energy", draw: energyView },
  { id: "timeline", label: "Timeline", draw: timelineView },
  { id: "harts", label: "Harts", draw: hartsView, suits: (view) => view.harts.length > 0 },
  { id: "tasks", label: "Tasks", draw: tasksView, suits: (view) => taskTotals(view).tasks.length > 0 },
  { id: "schedule", label: "Schedule", draw: scheduleView, suits: (view) => view.profile.realtime },
  { id: "region", label: "Region", draw: regionView, suits: (view) => view.profile.region },
  { id: "memory", label: "Memory", draw: memoryView, suits: (view) => view.profile.data },
  { id: "coverage", label: "Coverage", draw: coverageView, suits: (view) => view.profile.coverage },
  { id: "flame", label: "Flame graph", draw: flameView },
  { id: "callers", label: "Callers", draw: callersView },
  { id: "source", label: "Source", draw: sourceView },
];

/** Why the figures of a view, or of the profile that it is compared with, are not exact. @param {View} view */
function doubtsOf({ caveat, diff }) {
  const both = diff?.caveats ?? [];
  return [...both, ...(caveat === null || both.some((it) => it.endsWith(caveat)) ? [] : [caveat])].join("; ");
}

/**
 * @param {View} view
 * @param {Tab[]} offered The first is open unless the address names another.
 * @param {AbortSignal} [signal] Ends its watch on the address.
 */
export function results(view, offered, signal) {
  const tabs = offered.filter(({ suits }) => !suits || suits(view));
  const [panel, harts] = [h("div", { class: "panel", role: "tabpanel", id: "panel" }), h("div")];
  const buttons = tabs.map(({ id, label }) =>
    h(
      "button",
      {
        type: "button",
        role: "tab",
        id: `tab-${id}`,
        "aria-controls": "panel",
        onclick: () => id === tabs[current()].id || choice.open(id),
      },
      label,
    ),
  );
  const current = () =>
    Math.max(
      0,
      tabs.findIndex(({ id }) => id === chosenTab()),
    );
  /** @type {Choice} */
  let choice;

  function drawPanel() {
    const { id, draw } = tabs[current()];
    hideTip();
    const own = view.harts.find(({ profile }) => String(profile.hart) === choice.hart && id !== "harts");
    fill(panel, draw({ ...view, ...own, ranks_by_energy: view.ranks_by_energy }, choice));
  }
  function draw() {
    choice = readChoice(view.profile.events, view.lead, redraw);
    for (const [at, button] of buttons.entries()) {
      button.setAttribute("aria-selected", String(at === current()));
      button.tabIndex = at === current() ? 0 : -1;
    }
    panel.setAttribute("aria-labelledby", buttons[current()].id);
    const numbers = ["all", ...view.harts.map(({ profile }) => String(profile.hart))];
    const pick = (/** @type {string} */ hart) => {
      choice.hart = hart === "all" ? undefined : hart;
      drawPanel();
    };
    fill(harts, picker("Hart", numbers, choice.hart ?? "all", pick));
    drawPanel();
  }
  function redraw() {
    draw();
    buttons[current()].focus();
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const to = own({ ArrowRight: current() + 1, ArrowLeft: current() - 1, Home: 0, End: -1 }, event.key);
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    choice.open(tabs[(to + tabs.length) % tabs.length].id, {}, true);
  }

  addEventListener("hashchange", redraw, { signal });
  draw();
  const doubts = doubtsOf(view);
  const list = h("div", { class: "tabs", role: "tablist", "aria-label": "Views", onkeydown }, ...buttons);
  return h("section", { class: "results" }, !!doubts && caveat(doubts), view.harts.length > 0 && harts, list, panel);
}

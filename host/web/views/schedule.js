/** When each task and each handler ran, with the interrupts' figures and a way to each worst case. */

import { nameColumn, numberColumn } from "./columns.js";
import { button, hint, legend, notice, toolbar } from "./controls.js";
import { sum } from "./counts.js";
import { h } from "./dom.js";
import { grouped, hex, plural, scaled } from "./format.js";
import { Grid } from "./grid.js";
import { LaneChart } from "./lane-chart.js";
import { COLOURS, lanesOf } from "./lanes.js";

/** @import {Lane, Worst} from "./lanes.js" */
/** @import {Choice, Interrupt, InterruptsOff, Realtime, Times, View} from "./types.js" */

const HINT =
  "Drag to pan. Pinch, or turn the wheel with Ctrl, to zoom. A lane's name leads to its longest span, and an " +
  "interrupt's row to its worst latency. Keys: arrows move, Shift pans, + − zoom, Enter fits, Esc shows all.";

/** @param {Realtime} realtime */
export function gapsNote({ gaps }) {
  const extent = `${plural(gaps.length, "gap")} of ${plural(sum(gaps.map(([start, end]) => end - start)), "cycle")}`;
  return (
    gaps.length > 0 &&
    notice(
      "warning",
      `The figures of runs and interrupts leave out ${extent} in all, where the link could not keep up.`,
    )
  );
}

/** @param {InterruptsOff} off @param {number} [hz] */
function offNote({ cycles, start, pc, function: name, never_on }, hz) {
  if (!cycles) return never_on ? "Interrupts were never on." : "Interrupts were never turned off.";
  const length = plural(cycles, "cycle") + (hz ? ` (${scaled(cycles / hz, "s")})` : "");
  return `Interrupts were off for at most ${length}, from ${hex(pc)}${name ? ` in ${name}` : ""} at clock ${grouped(start)}.`;
}

/** @param {Interrupt[]} interrupts @param {(interrupt: Interrupt) => void} activate @param {Choice} choice */
function interruptsGrid(interrupts, activate, choice) {
  /** @type {Record<string, (times: Times) => number>} */
  const figures = { min: (it) => it.min, mean: (it) => it.cycles / it.count, max: (it) => it.max };
  /** @param {"latency" | "length"} what @param {string} hint */
  const three = (what, hint) =>
    Object.entries(figures).map(([figure, of]) => ({
      ...numberColumn(`${what} ${figure}`, interrupts, (it) => (it[what].count ? of(it[what]) : undefined)),
      hint: `${hint}, in cycles. A dash is unknown.`,
    }));
  const grid = new Grid({ label: "Interrupts", short: true, activate, choice });
  grid.setColumns([
    nameColumn("interrupt", interrupts, true),
    numberColumn("count", interrupts, (it) => it.count),
    ...three("latency", "From the rise of its line until its handler's first instruction retires"),
    ...three("length", "From that instruction to the handler's return"),
  ]);
  grid.setRows(interrupts);
  return grid.element;
}

/** A button for the worst case of all `lanes`, if they have one. @param {LaneChart} chart @param {string} label @param {Lane[]} lanes @param {Worst} kind */
function jump(chart, label, lanes, kind) {
  const length = (/** @type {Lane} */ { [kind]: span }) => (span ? span.end - span.start : -1);
  const [lane] = lanes.toSorted((a, b) => length(b) - length(a));
  return lane?.[kind] && button(label, () => chart.show(lane, kind));
}

/** @param {Realtime} realtime @param {Choice} choice @param {number} [hz] */
function chartParts(realtime, choice, hz) {
  const { gaps, off, interrupts, tasks } = lanesOf(realtime);
  const lanes = [...gaps, ...off, ...interrupts, ...tasks];
  if (!lanes.length) return [];
  const chart = new LaneChart(lanes, realtime.cycles, choice, hz);
  const key = [
    { name: "longest time with interrupts off", colour: COLOURS.off, lanes: off },
    { name: "latency", colour: COLOURS.latency, lanes: interrupts },
    { name: "handler", colour: COLOURS.handler, lanes: interrupts },
    { name: "task", colour: COLOURS.task, lanes: tasks },
    { name: "not recorded", colour: COLOURS.gap, lanes: gaps },
  ].filter(({ lanes }) => lanes.length);
  const showLatency = (/** @type {Interrupt} */ it) =>
    chart.show(interrupts[realtime.interrupts.indexOf(it)], "longestWait");
  return [
    toolbar(
      jump(chart, "Worst latency", interrupts, "longestWait"),
      jump(chart, "Longest handler", interrupts, "longest"),
      jump(chart, "Longest run", tasks, "longest"),
      jump(chart, "Interrupts off", off, "longest"),
      ...chart.controls,
    ),
    chart.element,
    legend(key),
    hint(HINT),
    interrupts.length > 0 && interruptsGrid(realtime.interrupts, showLatency, choice),
  ];
}

/** @param {View} view @param {Choice} choice */
export function scheduleView({ profile: { realtime, clock_hz } }, choice) {
  if (!realtime) return h("div");
  const { interrupts, interrupts_off, listed_until } = realtime;
  return h(
    "div",
    { class: "view" },
    gapsNote(realtime),
    listed_until !== undefined &&
      notice("info", `There were too many spans to list after clock ${grouped(listed_until)}. The figures cover them.`),
    ...chartParts(realtime, choice, clock_hz),
    !interrupts.length && h("p", {}, "No interrupt was taken."),
    ...interrupts.map(
      ({ name, waiting = 0, latency }) =>
        waiting > latency.max &&
        notice("warning", `At the end, ${name} had been waiting for ${plural(waiting, "cycle")}.`),
    ),
    interrupts_off && notice("info", offNote(interrupts_off, clock_hz)),
  );
}

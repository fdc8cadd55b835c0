/** Power against time, with nothing where none was measured. */

import { scaled } from "./format.js";
import { figure, Plot } from "./plot.js";

/** @import {Chart} from "./plot.js" */
/** @import {Choice, Stretch, View} from "./types.js" */

/** @param {number} value */
export const joules = (value) => scaled(value, "J");

/** @param {number} value */
export const watts = (value) => scaled(value, "W");

/** The parts of `stretches` between two times. @param {Stretch[]} stretches @param {number} start @param {number} end @returns {Stretch[]} */
const within = (stretches, start, end) =>
  stretches
    .filter(([from, to]) => to > start && from < end)
    .map(([from, to, power]) => [Math.max(from, start), Math.min(to, end), power]);

/** @param {Stretch[]} stretches */
function meanPower(stretches) {
  let [seconds, energy] = [0, 0];
  for (const [from, to, power] of stretches) [seconds, energy] = [seconds + to - from, energy + (to - from) * power];
  return seconds > 0 ? watts(energy / seconds) : "not measured";
}

/**
 * @param {View} view
 * @param {(at: number) => number} seconds When a slice begins.
 * @param {[from: number, to: number]} slices Those in sight.
 * @param {string} kind
 * @returns {Chart}
 */
export function powerChart({ power, profile }, seconds, slices, kind) {
  const [start, end] = slices.map(seconds);
  const name = profile.sampled?.simulated ? "simulated power" : "power";
  const step = (/** @type {number} */ time, top = 0) => ({ right: (time - start) / (end - start), top });
  const steps = within(power, start, end).flatMap(([from, to, top]) => [step(from), step(to, top)]);
  const layer = { colour: "series-1", tops: steps.map(({ top }) => top) };
  return {
    element: figure({ name, kind, scale: (peak) => `up to ${watts(peak)}` }, steps, [layer]),
    read: (at) => ({
      title: `${scaled(seconds(at), "s")} to ${scaled(seconds(at + 1), "s")}`,
      readings: [{ label: name, value: meanPower(within(power, seconds(at), seconds(at + 1))) }],
    }),
  };
}

/** A plot of the power alone. Each stretch is a slice, and so is each gap. @param {View} view @param {Choice} choice */
export function powerPlot(view, choice) {
  const edges = [...new Set(view.power.flatMap((stretch) => stretch.slice(0, 2)))];
  const place = (/** @type {number} */ at) => edges[at];
  return new Plot(
    {
      label: "Power",
      count: edges.length - 1,
      place,
      ticks: (from, to) => [from, to].map((at) => scaled(place(at), "s")),
      charts: (_, from, to) => [powerChart(view, place, [from, to], "power")],
    },
    choice,
  );
}

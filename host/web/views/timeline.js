/** Counts against time. Intervals show as rates, so that a merged one is wider and no taller. Dumps show as counts. */

import { nameColumn, numberColumn, shareColumn } from "./columns.js";
import { colourOf, empty, eventPicker, hint, notice, search, swatch, toolbar } from "./controls.js";
import { countOf, sum } from "./counts.js";
import { fill, h } from "./dom.js";
import { grouped, percent, plural } from "./format.js";
import { Grid } from "./grid.js";
import { labeller } from "./names.js";
import { matcher } from "./pattern.js";
import { rowOpener } from "./places.js";
import { figure, PLOT_HINT, Plot } from "./plot.js";
import { powerChart } from "./power.js";
import { Series } from "./series.js";

/** @import {Chart, Step} from "./plot.js" */
/** @import {Choice, Profile, Slice, View} from "./types.js" */
/** @typedef {{name: string, count: number}} Part */

/** The palette has no more. */
const MOST_COLOURS = 8;
const REST = "series-rest";
const UNFOLLOWED = "(not followed)";

/** @param {Profile} profile */
const slicesOf = ({ timeline, dumps = [] }) => (timeline?.intervals.length ? timeline.intervals : dumps);

/** The followed functions that had `event` in these slices, the busiest first. @param {Series} series @param {string} event @param {number} from @param {number} to */
function busiest(series, event, from, to) {
  const parts = series
    .followed(event)
    .map((name) => ({ name, count: series.amount(series.sum(event, name), from, to) }));
  return parts.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
}

/** The first of `names` each get a colour, which is the one in `known` if it is there. @param {string[]} names @param {Map<string, string>} known */
function coloured(names, known) {
  const first = [...new Set(names)].slice(0, MOST_COLOURS);
  const taken = first.map((name) => known.get(name));
  const free = Array.from({ length: MOST_COLOURS }, (_, at) => colourOf(at)).filter((it) => !taken.includes(it));
  return new Map(first.map((name, at) => [name, taken[at] ?? free.shift() ?? REST]));
}

class Timeline {
  #view;
  #choice;
  #series;
  #harts;
  #label;
  /** Of the busiest functions in sight. @type {Map<string, string>} */ #colours = new Map();
  note = h("div", { class: "optional" });

  /** @param {Series} series @param {View} view @param {Choice} choice */
  constructor(series, view, choice) {
    const { slices, timed } = series;
    this.#view = view;
    this.#choice = choice;
    this.#series = series;
    this.#harts = view.harts
      .map(({ profile }) => ({ name: `hart ${profile.hart}`, own: slicesOf(profile) }))
      .filter(({ own }) => own.length === slices.length)
      .map(({ name, own }) => ({ name, series: new Series(own, timed) }));
    this.#label = labeller(Object.keys(slices[0].rows ?? {}));
    /** @type {Grid<Part>} */
    this.legend = new Grid({
      label: "What ran",
      nothing: "No followed function that matches had this event here.",
      activate: rowOpener(view, choice),
      choice,
    });
    const clock = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ share) =>
      `cycle ${grouped(series.place(from) + share * (series.place(to) - series.place(from)))}`;
    this.plot = new Plot(
      {
        label: "Timeline",
        count: slices.length,
        place: (at) => series.place(at),
        ticks: (from, to) =>
          timed ? [0, 0.5, 1].map((it) => clock(from, to, it)) : [from + 1, to].map((it) => `dump ${grouped(it)}`),
        charts: (steps, from, to) => this.#charts(steps, from, to),
      },
      choice,
    );
  }

  get #event() {
    return this.#series.events.includes(this.#choice.event) ? this.#choice.event : this.#series.events[0];
  }

  /** What the followed functions leave of the event. @param {Series} series @param {number} from @param {number} to @returns {Part[]} */
  #unfollowed(series, from, to) {
    const count = series.amount(series.rest(this.#event), from, to);
    return count > 0 && !this.#view.profile.overlapping ? [{ name: UNFOLLOWED, count }] : [];
  }

  /** The names of `parts` that pass the filter. @param {Part[]} parts */
  #wanted(parts) {
    return parts.map(({ name }) => name).filter(matcher(this.#choice.filter));
  }

  /** Lists what ran in these slices, and colours the busiest. @param {number} from @param {number} to */
  #list(from, to) {
    const [series, event, matches] = [this.#series, this.#event, matcher(this.#choice.filter)];
    const all = busiest(series, event, from, to);
    this.#colours = coloured(this.#wanted(all), this.#colours);
    const rows = [...all, ...this.#unfollowed(series, from, to)].filter(({ name }) => matches(name));
    const cell = (/** @type {Part} */ { name }) =>
      h("span", { class: "keyed" }, swatch(this.#colours.get(name) ?? REST), this.#label(name));
    const count = (/** @type {Part} */ { count }) => count;
    const figures = series.timed
      ? [shareColumn(count, series.sum(event)(from, to)), numberColumn(event, rows, count)]
      : [numberColumn("most in a dump", rows, count)];
    const name = nameColumn(this.#view.by === "context" ? "context" : "function", rows);
    this.legend.setColumns([{ ...name, width: "minmax(150px, 1fr)", cell }, ...figures], 1);
    const known = series.events.filter((it) => series.followed(it).length);
    const lack = `The counters had room to follow functions only for ${known.join(", ")}. Give fewer \`--events\` for this one.`;
    fill(this.note, known.length > 0 && !known.includes(event) && hint(lack));
    this.legend.setRows(rows);
  }

  /** With `colours` it names the functions too. @param {Series} series @param {string} event @param {number} at @param {Map<string, string>} [colours] */
  #read(series, event, at, colours) {
    const [{ start, end }, whole] = [series.slices[at], series.sum(event)(at, at + 1)];
    const all = colours ? busiest(series, event, at, at + 1) : [];
    const [parts, others] = [all.slice(0, MOST_COLOURS), all.slice(MOST_COLOURS)];
    if (others.length) parts.push({ name: `${others.length} more`, count: sum(others.map(({ count }) => count)) });
    if (colours && series.followed(event).length) parts.push(...this.#unfollowed(series, at, at + 1));
    const readings = parts.map(({ name, count }) => ({
      label: this.#label(name),
      colour: colours?.get(name) ?? REST,
      value: grouped(count),
      share: percent(count, whole),
    }));
    const title = `${series.timed ? "Cycles" : `Dump ${at + 1}: cycles`} ${grouped(start)} to ${grouped(end)}`;
    return { title, readings: [...readings, { label: event, value: grouped(whole) }] };
  }

  /** @param {Step[]} steps @param {number} from @param {number} to */
  #charts(steps, from, to) {
    this.#list(from, to);
    const [series, lead, { overlapping, clock_hz: hz }] = [this.#series, this.#event, this.#view.profile];
    /** @param {Series} series @param {string} event @param {string} [name] */
    const rates = (series, event, name) => {
      const sum = series.sum(event, name);
      return steps.map((step) => series.rate(sum, step));
    };
    /** @param {string} event @returns {(peak: number) => string} */
    const scaleOf = (event) => (peak) => {
      if (!series.timed) return `up to ${grouped(peak)}`;
      return peak === 1 && event === "cycles" ? "from 0 to 100%" : `up to ${Number(peak.toPrecision(3))} a cycle`;
    };
    /** A hart may have functions that the others did not follow. @param {Series} hart */
    const coloursOf = (hart) =>
      coloured([...this.#colours.keys(), ...this.#wanted(busiest(hart, lead, from, to))], this.#colours);
    /** @param {Series} series @param {string} name @param {string} kind @param {Map<string, string>} colours @returns {Chart} */
    const stacked = (series, name, kind, colours) => {
      let tops = steps.map(() => 0);
      const layers = [...(overlapping ? [] : colours)].map(([name, colour]) => {
        tops = rates(series, lead, name).map((rate, at) => tops[at] + rate);
        return { colour, tops };
      });
      layers.push({ colour: layers.length ? REST : "series-plain", tops: rates(series, lead) });
      const element = figure({ name, kind, scale: scaleOf(lead) }, steps, layers);
      return { element, read: (at) => this.#read(series, lead, at, colours) };
    };
    /** @param {string} event @param {string} [name] @returns {Chart} */
    const spark = (event, name, colour = "series-plain") => ({
      element: figure({ name: name ? this.#label(name) : event, kind: "spark", scale: scaleOf(event) }, steps, [
        { colour, tops: rates(series, event, name) },
      ]),
      read: (at) => this.#read(series, event, at, name ? this.#colours : undefined),
    });
    const hasPower = series.timed && hz && this.#view.power.length;
    return [
      stacked(series, lead, "main", this.#colours),
      ...this.#harts.map(({ name, series }) => stacked(series, name, "spark hart", coloursOf(series))),
      ...(hasPower ? [powerChart(this.#view, (at) => series.place(at) / hz, [from, to], "spark")] : []),
      // Rows that share addresses cannot be stacked.
      ...[...(overlapping ? this.#colours : [])].map(([name, colour]) => spark(lead, name, colour)),
      ...series.events.filter((it) => it !== lead && !(series.timed && it === "cycles")).map((it) => spark(it)),
    ];
  }
}

/** Whether some of its timeline is in functions that could have been followed, and were not. @param {View} view */
export function followsOnlySome({ profile, lead, by }) {
  const leaves = (/** @type {Slice} */ { total, rows = {} }) =>
    countOf(total, lead) > sum(Object.values(rows).map((counts) => countOf(counts, lead)));
  return by !== "context" && !profile.request?.follow?.includes("*") && slicesOf(profile).some(leaves);
}

/** @param {View} view @param {Choice} choice */
export function timelineView(view, choice) {
  const { timeline, dumps_missed } = view.profile;
  const slices = slicesOf(view.profile);
  if (!slices.length) {
    const advice = "Profile with `--interval CLOCKS`, or with `--markers` if the program calls `statsmod_dump()`.";
    return empty("This profile has no timeline", advice);
  }
  const series = new Series(slices, slices === timeline?.intervals);
  const { legend, note, plot } = new Timeline(series, view, choice);
  const extent =
    timeline && series.timed
      ? `${plural(slices.length, "interval")} of ${grouped(timeline.interval)} cycles`
      : plural(slices.length, "dump");
  const follows = Object.keys(slices[0].rows ?? {}).length > 0;
  const cure = timeline ? " `--follow '*'` names every function." : " `--follow` chooses other functions.";
  const more = followsOnlySome(view) ? cure : "";
  const draw = () => plot.draw();
  return h(
    "div",
    { class: "view" },
    toolbar(follows && search("Filter", choice, draw), eventPicker(series.events, choice, draw), plot.reset),
    !!timeline?.merged &&
      notice("info", `${plural(timeline.merged, "cut")} came too fast for the link, so some intervals are wider.`),
    !!dumps_missed && notice("warning", `Missing, as they came too fast: ${plural(dumps_missed, "dump")}.`),
    note,
    h("div", { class: "split" }, h("div", { class: "sheet" }, plot.element), follows && legend.element),
    hint(`${extent}. ${PLOT_HINT}${more}`),
  );
}

/** Counts against time. Intervals show as rates, so that a merged one is wider and no taller. Dumps show as counts. */

import { button, colourOf, empty, eventPicker, legend, notice, toolbar } from "./controls.js";
import { countOf, own, sum } from "./counts.js";
import { fill, h, styled, svg } from "./dom.js";
import { powerFigure } from "./energy.js";
import { grouped, percent, plural } from "./format.js";
import { hideTip, showTip } from "./tooltip.js";

/** @import {Choice, Slice, View} from "./types.js" */
/** @typedef {{name: string, colour: string, of: (slice: Slice) => number}} Series */
/** @typedef {{slices: Slice[], left: number, right: number, per: number}} Step Its edges are from 0 to 1. */

/** More slices than this are drawn several to a step. The read-out is always of one. */
const MOST_STEPS = 1000;

/** The functions that were followed for `event`. @param {Slice} first @param {string} event @returns {Series[]} */
function followedOf(first, event) {
  const names = Object.keys(first.rows ?? {}).filter((name) => own(own(first.rows, name), event) !== undefined);
  return names.map((name, at) => ({ name, colour: colourOf(at), of: (it) => countOf(own(it.rows, name), event) }));
}

/** `followed`, and what they leave of the whole program's count. @param {Series[]} followed @param {string} event */
function withRest(followed, event) {
  /** @param {Slice} slice */
  const of = (slice) => Math.max(0, countOf(slice.total, event) - sum(followed.map((series) => series.of(slice))));
  return [
    ...followed,
    { name: followed.length ? "the rest" : event, colour: followed.length ? "series-rest" : "series-plain", of },
  ];
}

/** A stacked chart and the value at its top. @param {Step[]} steps @param {Omit<Series, "name">[]} series */
function chart(steps, series) {
  let tops = steps.map(() => 0);
  const layers = series.map(({ colour, of }) => {
    tops = steps.map((step, at) => tops[at] + sum(step.slices.map(of)) / step.per);
    return { colour, tops };
  });
  const peak = Math.max(...tops);
  // Each layer is filled down to the axis, so the highest is painted first.
  const paths = layers.reverse().map(({ colour, tops }) => {
    const outline = steps.map(
      (step, at) => `V${(1000 - (1000 * tops[at]) / (peak || 1)).toFixed(1)}H${(1000 * step.right).toFixed(2)}`,
    );
    return svg("path", { class: colour, d: `M0 1000${outline.join("")}V1000Z` });
  });
  return {
    peak,
    picture: svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": "true" }, ...paths),
  };
}

class Timeline {
  #slices;
  #timed;
  /** Its rows share addresses, so each gets a chart of its own in place of a layer. */ #overlapping;
  #profile;
  #harts;
  #choice;
  #from = 0;
  #to;
  #cursor = 0;
  /** @type {number | undefined} The slice at which a drag began. */ #anchor;
  #charts = h("div");
  #marker = h("div", { class: "marker", hidden: true });
  #legend = h("div", { class: "grow" });
  #reset = button("Reset zoom", () => this.#zoom(0, this.#slices.length));

  /**
   * @param {Slice[]} slices
   * @param {boolean} timed They are intervals.
   * @param {View} view
   * @param {Choice} choice
   */
  constructor(slices, timed, { profile, harts }, choice) {
    const own = harts.map(({ profile }) => ({
      ...profile,
      slices: (timed ? profile.timeline?.intervals : profile.dumps) ?? [],
    }));
    this.#harts = own.filter((hart) => hart.slices.length === slices.length);
    this.#overlapping = !!profile.overlapping;
    this.#profile = profile;
    this.#slices = slices;
    this.#timed = timed;
    this.#choice = choice;
    this.#to = slices.length;
    this.plot = h(
      "div",
      {
        class: "plot",
        tabindex: 0,
        role: "application",
        "aria-label": "Timeline. Arrows move the read-out, plus and minus zoom, Escape shows all.",
        onpointerdown: (event) => this.#grab(event),
        onpointermove: (event) => this.#point(this.#under(event), event),
        onpointerup: (event) => this.#release(event),
        onpointercancel: () => this.#leave(),
        onpointerleave: () => this.#leave(),
        onblur: () => this.#leave(),
        onkeydown: (event) => this.#press(event),
      },
      this.#charts,
      this.#marker,
    );
    this.controls = toolbar(
      eventPicker(this.#events, choice, () => this.#draw()),
      this.#reset,
      this.#legend,
    );
    this.#draw();
  }

  get #events() {
    return Object.keys(this.#slices[0].total);
  }

  get #event() {
    return this.#events.includes(this.#choice.event) ? this.#choice.event : this.#events[0];
  }

  /** Where slice `at` begins, as a share of the width. Dumps may overlap in time, so they stand side by side. @param {number} at */
  #edge(at) {
    /** @param {number} at */
    const place = (at) => (this.#timed ? (this.#slices[at]?.start ?? this.#slices[at - 1].end) : at);
    return (place(at) - place(this.#from)) / (place(this.#to) - place(this.#from) || 1);
  }

  #steps(all = this.#slices) {
    const size = Math.ceil((this.#to - this.#from) / MOST_STEPS);
    /** @type {Step[]} */
    const steps = [];
    for (let at = this.#from; at < this.#to; at += size) {
      const slices = all.slice(at, Math.min(at + size, this.#to));
      const per = this.#timed ? sum(slices.map(({ start, end }) => end - start)) : slices.length;
      steps.push({ slices, left: this.#edge(at), right: this.#edge(at + slices.length), per: per || 1 });
    }
    return steps;
  }

  #draw() {
    const [steps, followed] = [this.#steps(), followedOf(this.#slices[0], this.#event)];
    const series = withRest(this.#overlapping ? [] : followed, this.#event);
    /** @param {string} event @param {Omit<Series, "name">[]} series @param {string} kind */
    const figure = (event, series, kind, label = event, own = steps) => {
      const { peak, picture } = chart(own, series);
      const top = this.#timed ? `${Number(peak.toPrecision(3))} a cycle` : grouped(peak);
      const scale = this.#timed && peak === 1 && event === "cycles" ? "from 0 to 100%" : `up to ${top}`;
      const caption = h("figcaption", {}, h("b", {}, label), " ", peak ? scale : "none");
      return h("figure", { class: kind, "data-event": event }, caption, peak > 0 && picture);
    };
    const [start, end] = [this.#slices[this.#from].start, this.#slices[this.#to - 1].end];
    const ticks = this.#timed
      ? [0, 0.5, 1].map((share) => `cycle ${grouped(start + share * (end - start))}`)
      : [this.#from + 1, this.#to].map((number) => `dump ${grouped(number)}`);
    const others = this.#events.filter((event) => event !== this.#event && !(this.#timed && event === "cycles"));
    const { sampled, clock_hz: hz } = this.#profile;
    fill(
      this.#charts,
      figure(this.#event, series, "main"),
      h("div", { class: "axis" }, ...ticks.map((tick) => h("span", {}, tick))),
      ...this.#harts.map(({ hart, slices }) => {
        const shared = (/** @type {Series} */ it) => ({
          ...it,
          colour: followed.find(({ name }) => name === it.name)?.colour ?? it.colour,
        });
        const own = this.#overlapping ? [] : followedOf(slices[0], this.#event).map(shared);
        return figure(this.#event, withRest(own, this.#event), "spark hart", `hart ${hart}`, this.#steps(slices));
      }),
      this.#timed && !!hz && !!sampled?.trace && powerFigure(sampled, start / hz, end / hz, "spark"),
      ...(this.#overlapping ? followed : []).map((it) => figure(this.#event, [it], "spark", it.name)),
      ...others.map((event) =>
        figure(event, [{ colour: "series-plain", of: (it) => countOf(it.total, event) }], "spark"),
      ),
    );
    fill(this.#legend, legend(series));
    this.#reset.disabled = this.#to - this.#from === this.#slices.length;
  }

  /** @param {number} from @param {number} to */
  #zoom(from, to) {
    [this.#from, this.#to] = [Math.max(0, from), Math.min(this.#slices.length, to)];
    this.#leave();
    this.#draw();
  }

  /** The slice under the pointer. @param {PointerEvent} event */
  #under(event) {
    const box = this.#charts.getBoundingClientRect();
    let [low, high] = [this.#from, this.#to - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#edge(middle) <= (event.x - box.left) / box.width) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The slices from where a drag began to `at`, half open. @param {number} at */
  #span(at) {
    return [Math.min(at, this.#anchor ?? at), Math.max(at, this.#anchor ?? at) + 1];
  }

  /** It reads out the chart under the pointer, or all of them for the keyboard. @param {number} at @param {PointerEvent} [pointer] */
  #point(at, pointer) {
    const figure = pointer?.target instanceof Element ? pointer.target.closest("figure") : null;
    const event = figure?.dataset.event ?? this.#event;
    this.#cursor = Math.max(this.#from, Math.min(this.#to - 1, at));
    const [left, right] = this.#span(this.#cursor).map((at) => 100 * this.#edge(at));
    styled(this.#marker, { left: `${left}%`, width: `${right - left}%` }).hidden = false;
    const slice = this.#slices[this.#cursor];
    const whole = countOf(slice.total, this.#event);
    const followed = followedOf(slice, this.#event);
    const parts = (this.#overlapping ? followed : withRest(followed, this.#event)).map(({ name, colour, of }) => ({
      label: name,
      colour,
      value: grouped(of(slice)),
      share: percent(of(slice), whole),
    }));
    const totals = Object.entries(slice.total)
      .filter(([label]) => !pointer || label === event)
      .map(([label, count]) => ({ label, value: grouped(count) }));
    const title = `${this.#timed ? "Cycles" : `Dump ${this.#cursor + 1}: cycles`} ${grouped(slice.start)} to ${grouped(slice.end)}`;
    const box = this.#marker.getBoundingClientRect();
    showTip(
      { title, readings: [...(followed.length && event === this.#event ? parts : []), ...totals] },
      box.left + box.width / 2,
      pointer?.y ?? box.top,
    );
  }

  /** @param {PointerEvent} event */
  #grab(event) {
    this.#anchor = this.#under(event);
    this.plot.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const [from, to] = this.#span(this.#under(event));
    this.#anchor = undefined;
    if (to - from > 1) this.#zoom(from, to);
  }

  #leave() {
    this.#anchor = undefined;
    this.#marker.hidden = true;
    hideTip();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const shown = this.#to - this.#from;
    const stride = event.shiftKey ? Math.ceil(shown / 20) : 1;
    const step = own({ ArrowRight: stride, ArrowLeft: -stride, Home: -shown, End: shown }, event.key);
    const reach = own({ "+": shown >> 2, "=": shown >> 2, "-": shown, Escape: Infinity }, event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || (step ?? reach) === undefined) return;
    event.preventDefault();
    if (reach !== undefined) this.#zoom(this.#cursor - reach, this.#cursor + reach + 1);
    this.#point(this.#cursor + (step ?? 0));
  }
}

/** @param {View} view @param {Choice} choice */
export function timelineView(view, choice) {
  const { timeline, dumps = [], dumps_missed } = view.profile;
  const slices = timeline?.intervals.length ? timeline.intervals : dumps;
  if (!slices.length) {
    const advice =
      "Profile with an interval (`--interval CLOCKS`), or with `--markers` if the program calls `statsmod_dump()`.";
    return empty("This profile has no timeline", advice);
  }
  const timed = slices === timeline?.intervals;
  const { controls, plot } = new Timeline(slices, timed, view, choice);
  const extent = timed
    ? `${plural(slices.length, "interval")} of ${grouped(timeline.interval)} cycles`
    : plural(slices.length, "dump");
  return h(
    "div",
    { class: "view" },
    controls,
    !!timeline?.merged &&
      notice("info", `${plural(timeline.merged, "cut")} came too fast for the link, so some intervals are wider.`),
    !!dumps_missed && notice("warning", `Missing, as they came too fast: ${plural(dumps_missed, "dump")}.`),
    h("div", { class: "sheet" }, plot),
    h("p", { class: "hint" }, `${extent}. Drag to zoom. Keys: ← → move, + − zoom, Esc shows all.`),
  );
}

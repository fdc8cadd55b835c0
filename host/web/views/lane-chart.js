/** Lanes of spans against the clock, with zoom, pan and a read-out. Only the lanes in sight are drawn. */

import { zoomOf } from "./choice.js";
import { button, resetButton } from "./controls.js";
import { own } from "./counts.js";
import { fill, h, styled, svg } from "./dom.js";
import { grouped, scaled } from "./format.js";
import { onGesture } from "./gestures.js";
import { COLOURS } from "./lanes.js";
import { labeller } from "./names.js";
import { hasLeft, hideTip, showTip } from "./tooltip.js";

/** @import {Lane, Worst} from "./lanes.js" */
/** @import {Span} from "./spans.js" */
/** @import {Tip} from "./tooltip.js" */
/** @import {Choice} from "./types.js" */

const LANE_HEIGHT = 26;
const FEWEST_CLOCKS = 10;
/** The pixels by which the pointer may miss a span. */
const SLACK = 4;
/** Browsers limit how often the address may change, so a zoom goes there once it has rested this long. */
const REST_MS = 150;

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** Round clocks that have room for all their digits. @param {{from: number, to: number, width: number}} window */
function ticksOf({ from, to, width }) {
  const least = Math.max(1, ((to - from) * (7 * grouped(to).length + 12)) / width);
  const steps = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least)));
  const step = steps.find((step) => step >= least) ?? least;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor((to - least) / step) + 1 - first }, (_, at) => (first + at) * step);
}

/** @param {string} title @param {Span} span @param {number} [hz] @returns {Tip} */
function tipOf(title, { start, end, latency }, hz) {
  /** @param {string} label @param {number} clocks */
  const time = (label, clocks) => ({ label, value: grouped(clocks), share: hz ? scaled(clocks / hz, "s") : "" });
  const waited = latency === null ? { label: "latency", value: "unknown" } : time("latency", latency ?? 0);
  return {
    title,
    readings: [time("start", start), time("length", end - start), ...(latency === undefined ? [] : [waited])],
  };
}

export class LaneChart {
  #lanes;
  #cycles;
  #hz;
  #window;
  #choice;
  #resting = 0;
  /** @type {{lane: number, span?: Span}} What was last read out. */ #cursor = { lane: 0 };
  #axis = h("div", { class: "lane-axis", "aria-hidden": "true" });
  #picture = svg("svg", { "aria-hidden": "true" });
  #gaps = h("div", { class: COLOURS.gap });
  #marker = h("div", { class: "marker", hidden: true });
  #status = h("span", { class: "status", role: "status" });
  #reset = resetButton(
    () => this.#place(0, this.#cycles),
    () => this.element,
  );
  #tracks = h(
    "div",
    {
      class: "tracks",
      onpointerdown: (event) => this.#point(event),
      onpointermove: (event) => event.buttons || this.#point(event),
      onpointerleave: (event) => hasLeft(event) && this.#leave(),
      onpointercancel: () => this.#leave(),
      ondblclick: () => this.#marker.hidden || this.#fit(),
    },
    this.#gaps,
    this.#picture,
    this.#marker,
  );

  /** @param {Lane[]} lanes At least one. @param {number} cycles @param {Choice} choice @param {number} [hz] */
  constructor(lanes, cycles, choice, hz) {
    this.#lanes = lanes;
    this.#cycles = Math.max(cycles, FEWEST_CLOCKS);
    this.#hz = hz;
    this.#choice = choice;
    const [from, to] = zoomOf(choice, this.#cycles);
    this.#window = { from, to, width: 1 };
    const label = labeller(lanes.map(({ name }) => name));
    const names = lanes.map((lane) => h("div", { onclick: () => this.show(lane, "longest") }, label(lane.name)));
    this.element = h(
      "div",
      {
        class: "lanes",
        tabindex: 0,
        role: "application",
        "aria-label": "Schedule. Arrows move the read-out, plus and minus zoom, Escape shows all.",
        onscroll: () => this.#draw(),
        onblur: () => this.#leave(),
        onkeydown: (event) => this.#press(event),
      },
      h("div", { class: "lane-axis" }, "clock"),
      this.#axis,
      h("div", { class: "lane-names" }, ...names),
      this.#tracks,
    );
    styled(this.element, { "--lane": `${LANE_HEIGHT}px`, "--lanes": String(lanes.length) });
    const zooms = [button("Zoom in", () => this.#zoom(2)), button("Zoom out", () => this.#zoom(0.5))];
    this.controls = [...zooms, this.#reset, this.#status];
    onGesture(this.#tracks, (from, to, growth) => {
      const clock = this.#clockAt(from);
      if (from !== to || growth !== 1) this.#zoom(growth, clock, clock - this.#clockAt(to));
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** Zooms to a lane's worst case, and reads it out. @param {Lane} lane @param {Worst} kind */
  show(lane, kind) {
    if (!lane[kind]) return;
    this.element.focus();
    this.#cursor = { lane: this.#lanes.indexOf(lane), span: lane[kind] };
    this.#fit(`${lane.name}: ${kind === "longest" ? "the longest" : "the worst latency"}`);
  }

  get #shown() {
    return this.#window.to - this.#window.from;
  }

  /** @param {number} x In the viewport. */
  #clockAt(x) {
    const { left, width } = this.#tracks.getBoundingClientRect();
    return this.#window.from + ((x - left) / width) * this.#shown;
  }

  /** As a CSS length from the left edge. @param {number} clock */
  #offset(clock) {
    return `${100 * clamp((clock - this.#window.from) / this.#shown, 0, 1)}%`;
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const window = Object.assign(this.#window, { width: this.#tracks.clientWidth || 1 });
    const first = Math.max(0, Math.floor(scrollTop / LANE_HEIGHT) - 1);
    const inSight = this.#lanes.slice(first, Math.ceil((scrollTop + clientHeight) / LANE_HEIGHT));
    const paths = inSight.flatMap(({ colour, spans, waits }, at) => {
      const top = (first + at) * LANE_HEIGHT;
      return [
        svg("path", { class: colour, d: spans.outline(window, top + 4, waits ? 13 : 18) }),
        waits && svg("path", { class: COLOURS.latency, d: waits.outline(window, top + 17, 5) }),
      ];
    });
    fill(this.#picture, ...paths);
    const gaps = this.#lanes.find(({ colour }) => colour === COLOURS.gap)?.spans;
    styled(this.#gaps, { "clip-path": `path("${gaps?.outline(window, 0, this.#tracks.clientHeight) || "M0 0"}")` });
    const tick = (/** @type {number} */ clock) => styled(h("span", {}, grouped(clock)), { left: this.#offset(clock) });
    fill(this.#axis, ...ticksOf(window).map(tick));
    const range = `Clocks ${grouped(window.from)} to ${grouped(window.to)}`;
    if (this.#status.textContent !== range) this.#status.textContent = range;
    this.#reset.disabled = Math.round(this.#shown) >= this.#cycles;
  }

  /** @param {number} from @param {number} clocks */
  #place(from, clocks) {
    const shown = clamp(clocks, FEWEST_CLOCKS, this.#cycles);
    this.#window.from = clamp(from, 0, this.#cycles - shown);
    this.#window.to = this.#window.from + shown;
    this.#leave();
    this.#draw();
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => this.#remember(), REST_MS);
  }

  #remember() {
    const zoom = [this.#window.from, this.#window.to].map(Math.round).join("-");
    if (this.element.isConnected) this.#choice.zoom = this.#reset.disabled ? undefined : zoom;
  }

  /** `about` keeps its place, but for a pan of `shift` of the clocks that show now. @param {number} growth */
  #zoom(growth, about = this.#window.from + this.#shown / 2, shift = 0) {
    const factor = clamp(this.#shown / growth, FEWEST_CLOCKS, this.#cycles) / this.#shown;
    this.#place(about - (about - shift - this.#window.from) * factor, this.#shown * factor);
  }

  /** Gives the cursor's span, with its latency, the middle third. @param {string} [title] */
  #fit(title) {
    const { span } = this.#cursor;
    if (!span) return;
    const start = span.start - (span.latency ?? 0);
    this.#place(start - (span.end - start), 3 * (span.end - start));
    this.#moveTo(this.#cursor.lane, span, title);
  }

  /** Brings a span into sight, and reads it out. @param {number} lane @param {Span} [span] @param {string} [title] */
  #moveTo(lane, span, title) {
    const { from, to } = this.#window;
    if (span && (span.end <= from || span.start >= to)) this.#place(span.start - this.#shown / 2, this.#shown);
    const [top, room] = [lane * LANE_HEIGHT, this.element.clientHeight - this.#axis.offsetHeight];
    this.element.scrollTop = clamp(this.element.scrollTop, top + LANE_HEIGHT - room, top);
    this.element.scrollIntoView({ block: "nearest" });
    this.#read(lane, span, title);
  }

  /** @param {number} lane @param {Span} [span] @param {string} [title] @param {{x: number, y: number}} [pointer] */
  #read(lane, span, title = this.#lanes[lane].name, pointer = undefined) {
    this.#cursor = { lane, span };
    const [left, right] = [span?.start ?? 0, span?.end ?? this.#cycles].map((clock) => this.#offset(clock));
    styled(this.#marker, { left, width: `calc(${right} - ${left})`, top: `${lane * LANE_HEIGHT}px` }).hidden = false;
    const box = this.#marker.getBoundingClientRect();
    const tip = span ? tipOf(title, span, this.#hz) : { title: `${title}: none is listed`, readings: [] };
    showTip(tip, pointer?.x ?? box.left, pointer?.y ?? box.bottom - 8);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    if (event.type === "pointerdown") this.element.focus({ preventScroll: true });
    const box = this.#tracks.getBoundingClientRect();
    const lane = Math.floor((event.y - box.top) / LANE_HEIGHT);
    const [clock, slack] = [this.#clockAt(event.x), (SLACK * this.#shown) / box.width];
    /** @param {number} lane @param {number} slack */
    const find = (lane, slack) =>
      this.#lanes[lane]?.spans.at(clock, slack) ?? this.#lanes[lane]?.waits?.at(clock, slack)?.handler;
    const span = find(lane, 0) ?? find(lane, slack);
    const gap = this.#lanes[0].colour === COLOURS.gap ? find(0, 0) : undefined;
    if (span || gap) this.#read(span ? lane : 0, span ?? gap, undefined, event);
    else this.#leave();
  }

  #leave() {
    this.#marker.hidden = true;
    hideTip();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [{ lane, span }, { from, to }] = [this.#cursor, this.#window];
    const { spans } = this.#lanes[lane];
    // After a pan, the keys go on from what is in sight.
    const held = span && span.end >= from && span.start <= to ? span : undefined;
    const middle = (Math.max(from, held?.start ?? from) + Math.min(to, held?.end ?? to)) / 2;
    /** @param {number} step */
    const cross = (step) => {
      const next = clamp(lane + step, 0, this.#lanes.length - 1);
      const { spans } = this.#lanes[next];
      this.#moveTo(next, spans.at(middle, this.#shown / 2) ?? spans.after(middle));
    };
    /** @param {number} growth */
    const zoom = (growth) => {
      this.#zoom(growth, middle);
      if (held) this.#read(lane, held);
    };
    const pans = {
      ArrowLeft: () => this.#place(from - this.#shown / 4, this.#shown),
      ArrowRight: () => this.#place(from + this.#shown / 4, this.#shown),
    };
    const keys = {
      ArrowLeft: () => this.#moveTo(lane, spans.before(held?.start ?? to)),
      ArrowRight: () => this.#moveTo(lane, spans.after(held?.start ?? from - 1)),
      ArrowUp: () => cross(-1),
      ArrowDown: () => cross(1),
      Home: () => this.#moveTo(lane, spans.after(-1)),
      End: () => this.#moveTo(lane, spans.before(Infinity)),
      "+": () => zoom(2),
      "=": () => zoom(2),
      "-": () => zoom(0.5),
      Enter: () => this.#fit(),
      l: () => this.show(this.#lanes[lane], "longest"),
      Escape: () => this.#place(0, this.#cycles),
    };
    const act = own(event.shiftKey ? { ...keys, ...pans } : keys, event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || !act) return;
    event.preventDefault();
    act();
  }
}

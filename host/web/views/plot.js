/** Charts that share one axis of slices, with a zoom and a read-out for the pointer, a finger and the keyboard. */

import { zoomOf } from "./choice.js";
import { resetButton } from "./controls.js";
import { own } from "./counts.js";
import { fill, h, styled, svg } from "./dom.js";
import { hasLeft, hideTip, showTip } from "./tooltip.js";

/** @import {Tip} from "./tooltip.js" */
/** @import {Choice} from "./types.js" */

/** @typedef {{from: number, to: number, right: number}} Step Some slices, and their right edge from 0 to 1. */
/** @typedef {{element: HTMLElement, read: (at: number) => Tip}} Chart */

/**
 * @typedef {object} Subject
 * @property {string} label
 * @property {number} count How many slices there are.
 * @property {(at: number) => number} place Where slice `at` begins on the axis. For `count`, where the last one ends.
 * @property {(from: number, to: number) => string[]} ticks They stand evenly along the axis.
 * @property {(steps: Step[], from: number, to: number) => Chart[]} charts The axis goes under the first.
 */

export const PLOT_HINT = "Drag to zoom. Keys: ← → move, ↑ ↓ change the chart, + − zoom, Esc shows all.";

/** More slices than this are drawn several to a step. The read-out is always of one. */
const MOST_STEPS = 1000;
/** A shorter drag, in pixels, is a tap. */
const SHORTEST_DRAG = 8;

/**
 * A chart's figure. Each layer is filled down to the axis, so a higher one must come later.
 * @param {{name: Node | string, kind: string, scale: (peak: number) => string}} caption
 * @param {{right: number}[]} steps
 * @param {{colour: string, tops: number[]}[]} layers
 */
export function figure({ name, kind, scale }, steps, layers) {
  const peak = layers[layers.length - 1].tops.reduce((most, top) => Math.max(most, top), 0);
  const paths = layers.toReversed().map(({ colour, tops }) => {
    const height = (/** @type {number} */ at) => (1000 - (1000 * tops[at]) / peak).toFixed(1);
    const outline = steps.map(({ right }, at) => `V${height(at)}H${(1000 * right).toFixed(2)}`);
    return peak > 0 && svg("path", { class: colour, d: `M0 1000${outline.join("")}V1000Z` });
  });
  return h(
    "figure",
    { class: kind },
    h("figcaption", {}, h("b", {}, name), " ", h("span", {}, peak ? scale(peak) : "none")),
    peak > 0 && svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": "true" }, ...paths),
  );
}

export class Plot {
  #subject;
  #choice;
  #from;
  #to;
  /** The slice and the chart that were last read out. */ #cursor = { at: 0, chart: 0 };
  /** @type {{at: number, x: number} | undefined} Where a drag began. */ #anchor;
  /** @type {Chart[]} */ #charts = [];
  #stack = h("div");
  #marker = h("div", { class: "marker", hidden: true });
  reset = resetButton(
    () => this.#zoom(0, Infinity),
    () => this.element,
  );

  /** @param {Subject} subject @param {Choice} choice */
  constructor(subject, choice) {
    this.#subject = subject;
    this.#choice = choice;
    [this.#from, this.#to] = zoomOf(choice, subject.count);
    this.#cursor.at = this.#from;
    const attributes = {
      class: "plot",
      tabindex: 0,
      role: "application",
      "aria-label": `${subject.label}. Arrows move the read-out, plus and minus zoom, Escape shows all.`,
      onpointerdown: (/** @type {PointerEvent} */ event) => this.#grab(event),
      onpointermove: (/** @type {PointerEvent} */ event) => this.#point(event),
      onpointerup: (/** @type {PointerEvent} */ event) => this.#release(event),
      onpointercancel: () => this.#leave(),
      onpointerleave: (/** @type {PointerEvent} */ event) => hasLeft(event) && this.#leave(),
      onblur: () => this.#leave(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event),
    };
    this.element = h("div", attributes, this.#stack, this.#marker);
    this.draw();
  }

  draw() {
    const [from, to, { count, charts, ticks }] = [this.#from, this.#to, this.#subject];
    const size = Math.ceil((to - from) / MOST_STEPS);
    const steps = Array.from({ length: Math.ceil((to - from) / size) }, (_, step) => {
      const end = Math.min(to, from + (step + 1) * size);
      return { from: from + step * size, to: end, right: this.#edge(end) };
    });
    this.#charts = charts(steps, from, to);
    const [first, ...rest] = this.#charts.map(({ element }) => element);
    const axis = h("div", { class: "axis" }, ...ticks(from, to).map((tick) => h("span", {}, tick)));
    fill(this.#stack, first, axis, ...rest);
    this.reset.disabled = to - from === count;
  }

  /** Where slice `at` begins, as a share of the width. @param {number} at */
  #edge(at) {
    const { place } = this.#subject;
    return (place(at) - place(this.#from)) / (place(this.#to) - place(this.#from) || 1);
  }

  /** @param {number} from @param {number} to */
  #zoom(from, to) {
    const { count } = this.#subject;
    [this.#from, this.#to] = [Math.max(0, from), Math.min(count, to)];
    this.#choice.zoom = this.#to - this.#from < count ? `${this.#from}-${this.#to}` : undefined;
    this.#leave();
    this.draw();
  }

  /** The slice under the pointer. @param {PointerEvent} event */
  #under(event) {
    const box = this.#stack.getBoundingClientRect();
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
    const other = this.#anchor?.at ?? at;
    return [Math.min(at, other), Math.max(at, other) + 1];
  }

  /** @param {number} at @param {number} chart @param {number} [y] Without it, the chart is brought into sight. */
  #read(at, chart, y) {
    this.#cursor = {
      at: Math.max(this.#from, Math.min(this.#to - 1, at)),
      chart: Math.max(0, Math.min(this.#charts.length - 1, chart)),
    };
    const [left, right] = this.#span(this.#cursor.at).map((at) => 100 * this.#edge(at));
    styled(this.#marker, { left: `${left}%`, width: `${right - left}%` }).hidden = false;
    const { element, read } = this.#charts[this.#cursor.chart];
    if (y === undefined) element.scrollIntoView({ block: "nearest" });
    const box = this.#marker.getBoundingClientRect();
    showTip(read(this.#cursor.at), box.left + box.width / 2, y ?? element.getBoundingClientRect().top + 16);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const chart = this.#charts.findLastIndex(({ element }) => element.getBoundingClientRect().top <= event.y);
    this.#read(this.#under(event), chart, event.y);
  }

  /** @param {PointerEvent} event */
  #grab(event) {
    if (event.button !== 0) return;
    // The element that has the focus hides the read-out as it loses that, which for a tap would be later.
    this.element.focus({ preventScroll: true });
    this.#anchor = { at: this.#under(event), x: event.x };
    this.element.setPointerCapture(event.pointerId);
    this.#point(event);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const [from, to] = this.#span(this.#under(event));
    const isDrag = Math.abs(event.x - (this.#anchor?.x ?? event.x)) >= SHORTEST_DRAG;
    this.#anchor = undefined;
    if (isDrag && to - from > 1) this.#zoom(from, to);
  }

  #leave() {
    this.#anchor = undefined;
    this.#marker.hidden = true;
    hideTip();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [{ at, chart }, shown] = [this.#cursor, this.#to - this.#from];
    const stride = event.shiftKey ? Math.ceil(shown / 20) : 1;
    const step = own({ ArrowRight: stride, ArrowLeft: -stride, Home: -shown, End: shown }, event.key);
    const cross = own({ ArrowDown: 1, ArrowUp: -1 }, event.key);
    const reach = own({ "+": shown >> 2, "=": shown >> 2, "-": shown, Escape: Infinity }, event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || (step ?? cross ?? reach) === undefined) return;
    event.preventDefault();
    if (reach !== undefined) this.#zoom(at - reach, at + reach + 1);
    if (event.key !== "Escape") this.#read(at + (step ?? 0), chart + (cross ?? 0));
  }
}

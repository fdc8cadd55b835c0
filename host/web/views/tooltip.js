/** The page's one read-out, which follows the pointer, a tap or the keyboard's cursor. It never leaves the screen. */

import { swatch } from "./controls.js";
import { fill, h, styled } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @typedef {{label: Child, value: string, share?: string, colour?: string}} Reading */
/** @typedef {{title: string, readings: Reading[]}} Tip */

const GAP = 14;
const MARGIN = 4;
const box = h("div", { class: "tooltip", role: "tooltip", "aria-live": "polite", hidden: true });

/** After `at` if it fits there, or else before it, and in any case within `room`. @param {number} at @param {number} size @param {number} room */
function place(at, size, room) {
  const beside = at + GAP + size < room ? at + GAP : at - GAP - size;
  return `${Math.max(MARGIN, Math.min(beside, room - size - MARGIN))}px`;
}

/** @param {Tip} tip @param {number} x @param {number} y In the viewport. */
export function showTip({ title, readings }, x, y) {
  const cells = readings.flatMap(({ label, value, share, colour }) => [
    h("span", { class: "keyed" }, colour && swatch(colour), label),
    h("b", {}, value),
    h("span", { class: "muted" }, share),
  ]);
  fill(box, h("strong", {}, title), h("div", {}, ...cells)).hidden = false;
  if (!box.isConnected) document.body.append(box);
  styled(box, { left: place(x, box.offsetWidth, innerWidth), top: place(y, box.offsetHeight, innerHeight) });
}

export function hideTip() {
  box.hidden = true;
}

/** A finger leaves as soon as it lifts, so its read-out stays until the next touch. @param {PointerEvent} event */
export const hasLeft = (event) => event.pointerType !== "touch";

/** The listeners of an element that has read-outs. */
export const UNTIL_LEFT = {
  onpointerleave: (/** @type {PointerEvent} */ event) => hasLeft(event) && hideTip(),
  onblur: hideTip,
};

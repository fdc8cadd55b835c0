/** The page's one read-out, which follows the pointer or the keyboard's cursor. */

import { swatch } from "./controls.js";
import { fill, h, styled } from "./dom.js";

/** @typedef {{label: string, value: string, share?: string, colour?: string}} Reading */
/** @typedef {{title: string, readings: Reading[]}} Tip */

const GAP = 14;
const box = h("div", { class: "tooltip", role: "tooltip", "aria-live": "polite", hidden: true });

/** @param {Tip} tip @param {number} x @param {number} y In the viewport. */
export function showTip({ title, readings }, x, y) {
  const cells = readings.flatMap(({ label, value, share, colour }) => [
    h("span", {}, colour && swatch(colour), label),
    h("b", {}, value),
    h("span", { class: "muted" }, share),
  ]);
  fill(box, h("strong", {}, title), h("div", {}, ...cells)).hidden = false;
  if (!box.isConnected) document.body.append(box);
  /** @param {number} at @param {number} size @param {number} room */
  const place = (at, size, room) => `${Math.max(4, at + GAP + size < room ? at + GAP : at - GAP - size)}px`;
  styled(box, { left: place(x, box.offsetWidth, innerWidth), top: place(y, box.offsetHeight, innerHeight) });
}

export function hideTip() {
  box.hidden = true;
}

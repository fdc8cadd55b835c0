/**
 * Long names that can be told apart in little room. C++ names may differ anywhere, and often only near their ends. So a
 * name is cut into stretches where it parts from the others, and each stretch keeps its start when room is short.
 */

import { h, styled } from "./dom.js";

/** A name of this many characters fits the narrowest column. */
const ALWAYS_FITS = 14;
/** The characters that all the stretches of a name may claim. */
const CLAIM = 20;
/** A character and the ellipsis after it. */
const LEAST = 2;

/** The length of what `a` and `b` begin with. @param {string} a @param {string} b */
function sharedLength(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  // Half of a surrogate pair is no character.
  return /[\udc00-\udfff]/.test(a[at] ?? "") ? at - 1 : at;
}

/** Where the word that reaches `at` starts. @param {string} name @param {number} at */
const wordStart = (name, at) => at - (/[\p{L}\d]{0,8}$/u.exec(name.slice(Math.max(0, at - 8), at))?.[0].length ?? 0);

/** @param {string} name @param {number[]} forks Where it parts from other names, the last first. */
function stretchesOf(name, forks) {
  /** Each shows at least its characters before `needs`. @type {{start: number, needs: number}[]} */
  const stretches = [];
  let spare = CLAIM - LEAST * (forks.length + 1);
  for (const fork of forks.slice(0, CLAIM / LEAST - 1)) {
    const next = stretches[0];
    if (next && fork >= next.start - 1) next.start = Math.min(next.start, fork);
    else {
      // A word reads better from its start, if there is room for that.
      const lead = fork - wordStart(name, fork);
      const taken = lead <= spare ? lead : 0;
      stretches.unshift({ start: Math.min(fork - taken, name.length - 1), needs: fork + 1 });
      spare -= taken;
    }
  }
  if (stretches[0]?.start !== 0) stretches.unshift({ start: 0, needs: 1 });
  return stretches.map(({ start, needs }, at) => {
    const text = name.slice(start, stretches[at + 1]?.start);
    return styled(h("span", {}, text), { "min-width": `${Math.min(text.length, needs - start + 1)}ch` });
  });
}

/**
 * Gives an element for any of `all`, which looks like that of no other.
 * @param {string[]} all
 * @param {number} fits A name that is no longer than this always has room.
 * @returns {(name: string) => HTMLElement}
 */
export function labeller(all, fits = ALWAYS_FITS) {
  /** @type {{places: Map<string, number>, shared: number[]} | undefined} */
  let index;
  function indexed() {
    const sorted = [...new Set(all)].sort();
    const shared = sorted.map((name, at) => sharedLength(name, sorted[at - 1] ?? ""));
    return { places: new Map(sorted.map((name, at) => [name, at])), shared };
  }
  /** The further a name is in sorted order, the sooner it parts. @param {string} name */
  function forksOf(name) {
    index ??= indexed();
    const [{ shared }, place, forks] = [index, index.places.get(name) ?? -2, new Set()];
    for (const [first, step] of [
      [place, -1],
      [place + 1, 1],
    ]) {
      for (let [at, least] = [first, Infinity]; shared[at] > 0; at += step) {
        if (shared[at] < least) forks.add(shared[at]);
        least = Math.min(least, shared[at]);
      }
    }
    return [...forks].sort((a, b) => b - a);
  }
  return (name) => {
    const parts = name.length > fits ? stretchesOf(name, forksOf(name)) : [h("span", {}, name)];
    // Without the label, a screen reader would pause between the stretches.
    return h("span", { class: "label", title: name, "aria-label": parts.length > 1 && name }, ...parts);
  };
}

/** The whole of the first name within `element` that has no room. @param {Element} element */
export const cutName = (element) =>
  [...element.querySelectorAll(".label > *")].find((it) => it.scrollWidth > it.clientWidth)?.parentElement?.title;

/** A heading that cuts nothing. @param {string} name */
export const wholeName = (name) => h("h2", { class: "whole-name" }, name);

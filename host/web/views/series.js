/** The counts of intervals or dumps, kept so that the sum over any run of them takes one subtraction. */

import { countOf, own } from "./counts.js";

/** @import {Slice} from "./types.js" */
/** @typedef {(from: number, to: number) => number} Sum Over these slices, without the last. */

export class Series {
  /** @type {Map<string, Float64Array>} */ #running = new Map();

  /** @param {Slice[]} slices At least one. @param {boolean} timed They are intervals. Dumps may overlap in time. */
  constructor(slices, timed) {
    this.slices = slices;
    this.timed = timed;
    this.events = Object.keys(slices[0].total);
  }

  /** The functions that were followed for `event`. @param {string} event */
  followed(event) {
    const { rows } = this.slices[0];
    return Object.keys(rows ?? {}).filter((name) => own(own(rows, name), event) !== undefined);
  }

  /** @param {string} event @param {string} [name] A followed function's. The default is the whole program. @returns {Sum} */
  sum(event, name) {
    const key = JSON.stringify([event, name]);
    const running = this.#running.get(key) ?? new Float64Array(this.slices.length + 1);
    if (!this.#running.has(key)) {
      for (const [at, { total, rows }] of this.slices.entries())
        running[at + 1] = running[at] + countOf(name === undefined ? total : own(rows, name), event);
      this.#running.set(key, running);
    }
    return (from, to) => running[to] - running[from];
  }

  /** What the followed functions leave of `event`. @param {string} event @returns {Sum} */
  rest(event) {
    const [whole, parts] = [this.sum(event), this.followed(event).map((name) => this.sum(event, name))];
    return (from, to) => parts.reduce((rest, part) => rest - part(from, to), whole(from, to));
  }

  /** One figure for some slices. Dumps may hold the same clocks, so for them it is the largest. @param {Sum} sum @param {number} from @param {number} to */
  amount(sum, from, to) {
    if (this.timed) return sum(from, to);
    return this.slices.slice(from, to).reduce((most, _, at) => Math.max(most, sum(from + at, from + at + 1)), 0);
  }

  /** Where slice `at` begins: at its clock, or for a dump at its number. @param {number} at */
  place(at) {
    return this.timed ? (this.slices[at]?.start ?? this.slices[at - 1].end) : at;
  }

  /** For each clock, or for each dump. @param {Sum} sum @param {{from: number, to: number}} step */
  rate(sum, { from, to }) {
    return sum(from, to) / (this.place(to) - this.place(from) || 1);
  }
}

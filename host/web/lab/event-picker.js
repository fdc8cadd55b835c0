/** Which of a board's events are counted. */

import { hint, tick } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { card } from "./parts.js";

/** @import {Description} from "./types.js" */

export class EventPicker {
  /** @type {Map<string, HTMLInputElement>} */ #boxes = new Map();
  /** @type {string[]} */ #exact = [];
  /** What the user has ticked, on any board. While it is undefined, all exact events are. @type {Set<string> | undefined} */
  #wanted;
  #list = h("div", { class: "ticks", role: "group", "aria-label": "Events" });
  #all;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    const all = tick("All exact events", true, (checked) => {
      this.#wanted = checked ? undefined : new Set();
      for (const [event, box] of this.#boxes) box.checked = this.#isWanted(event);
      changed();
    });
    this.#all = /** @type {HTMLInputElement} */ (all.control);
    this.element = card("Events", all, this.#list);
  }

  /** @param {Description | null} description */
  load(description) {
    const { events = [], estimates = [] } = description ?? {};
    this.#exact = events.filter((event) => !estimates.includes(event));
    const ticks = events.map((event) =>
      tick(estimates.includes(event) ? `${event} (estimate)` : event, this.#isWanted(event), (checked) => {
        this.#all.checked = this.#ticked().join() === this.#exact.join();
        this.#wanted = this.#all.checked ? undefined : (this.#wanted ?? new Set(this.#exact));
        this.#wanted?.[checked ? "add" : "delete"](event);
        this.#changed();
      }),
    );
    this.#boxes = new Map(events.map((event, at) => [event, /** @type {HTMLInputElement} */ (ticks[at].control)]));
    [this.#all.checked, this.#all.disabled] = [!this.#wanted, !description];
    fill(this.#list, ...ticks, !description && hint("The board has not listed its events yet."));
  }

  /** @param {string} event */
  #isWanted(event) {
    return this.#wanted?.has(event) ?? this.#exact.includes(event);
  }

  #ticked() {
    return [...this.#boxes].filter(([, box]) => box.checked).map(([event]) => event);
  }

  /** Its part of a request's options. */
  read() {
    if (this.#all.checked || this.#all.disabled) return {};
    if (!this.#ticked().length) throw new Error("Tick at least one event.");
    return { events: this.#ticked() };
  }
}

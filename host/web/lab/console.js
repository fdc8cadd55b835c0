/** What a run's program printed. */

import { h } from "../views/dom.js";
import { getBytes } from "./api.js";

/** A browser lays out a longer text too slowly. */
const MOST_CHARACTERS = 500_000;

export class Console {
  element = h("pre", { class: "console", role: "log", tabindex: 0, "aria-label": "Console" });
  #decoder = new TextDecoder();
  #offset = 0;
  #text = "";
  #id;

  /** @param {string} id The run's. */
  constructor(id) {
    this.#id = id;
  }

  /** Adds what is new, and says whether there was any. @param {AbortSignal} signal */
  async catchUp(signal) {
    const bytes = await getBytes(`/runs/${this.#id}/console?offset=${this.#offset}`, signal);
    if (!bytes.byteLength) return false;
    this.#offset += bytes.byteLength;
    const { element } = this;
    const following = element.scrollHeight - element.scrollTop - element.clientHeight < 20;
    const more = this.#decoder.decode(bytes, { stream: true });
    const fits = this.#text.length + more.length <= MOST_CHARACTERS;
    this.#text = (this.#text + more).slice(-MOST_CHARACTERS);
    if (fits) element.append(more);
    else element.textContent = `[Earlier output is not shown.]\n${this.#text}`;
    if (following) element.scrollTop = element.scrollHeight;
    return true;
  }
}

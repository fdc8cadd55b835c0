/** A place to pick or drop files, which go to the daemon at once. */

import { button, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { scaled } from "../views/format.js";
import { messageOf, upload } from "./api.js";

/** @import {Upload} from "./types.js" */

export class FileSlot {
  /** @type {Upload[]} */ uploads = [];
  busy = false;
  #turn = 0;
  #state = h("span", { class: "muted" });
  #errors = h("div", { class: "errors" });
  #clear = button("✕", () => this.#take([]), "quiet");
  #options;

  /** @param {{label: string, hint: string, many?: boolean, limit: number, changed: () => void}} options */
  constructor(options) {
    this.#options = options;
    const { label, many } = options;
    const onchange = () => {
      this.#take([...(input.files ?? [])]);
      // So that picking the same file again, after a rebuild, is a change.
      input.value = "";
    };
    const input = h("input", { type: "file", multiple: many, "aria-label": label, onchange });
    /** @type {HTMLElement} */
    const zone = h(
      "label",
      {
        ondragover: () => zone.classList.add("over"),
        ondragleave: () => zone.classList.remove("over"),
        ondrop: (/** @type {DragEvent} */ event) => {
          event.preventDefault();
          zone.classList.remove("over");
          const files = [...(event.dataTransfer?.files ?? [])];
          if (files.length) this.#take(many ? files : files.slice(0, 1));
        },
      },
      input,
      h("b", {}, label),
      this.#state,
    );
    this.#clear.setAttribute("aria-label", `Remove: ${label}`);
    this.element = h("div", { class: "slot" }, zone, this.#clear, this.#errors);
    this.#draw();
  }

  /** @param {File[]} files */
  async #take(files) {
    const { limit, changed } = this.#options;
    this.#turn += 1;
    const turn = this.#turn;
    [this.uploads, this.busy] = [[], true];
    fill(this.#errors);
    this.#draw();
    changed();
    /** @type {Upload[]} */
    const uploads = [];
    try {
      const large = files.find((file) => file.size > limit);
      if (large) throw new Error(`${large.name} is larger than this lab's limit of ${scaled(limit, "B")}.`);
      for (const file of files) uploads.push(await upload(file));
      if (turn === this.#turn) this.uploads = uploads;
    } catch (error) {
      if (turn === this.#turn) fill(this.#errors, notice("error", messageOf(error)));
    }
    if (turn !== this.#turn) return;
    this.busy = false;
    this.#draw();
    changed();
  }

  #draw() {
    const names = this.uploads.map(({ name, bytes }) => `${name} (${scaled(bytes, "B")})`).join(", ");
    this.#state.textContent = this.busy ? "Uploading…" : names || this.#options.hint;
    this.#clear.hidden = !names;
    this.element.classList.toggle("full", !!names);
  }
}

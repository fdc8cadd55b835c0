/** A place to pick or drop files, which go to the daemon at once. */

import { button, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { scaled } from "../views/format.js";
import { messageOf, upload } from "./api.js";

/** @import {Upload} from "./types.js" */

export class FileSlot {
  /** Each with a copy of its bytes, as the file on the disk may be built again. @type {(Upload & {copy: File})[]} */
  #uploads = [];
  #sending = 0;
  #turn = 0;
  #state = h("span", { class: "muted" });
  #errors = h("div", { class: "errors" });
  #clear = button("✕", () => this.#take([], []), "quiet");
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

  get busy() {
    return this.#sending > 0;
  }

  /** Of its uploads. While it is hidden it has none. */
  get ids() {
    return this.element.hidden ? [] : this.#uploads.map(({ id }) => id);
  }

  /** An upload's id is a hash, so it stays the same. */
  async sendAgain() {
    for (const { copy } of this.#uploads) await upload(copy);
  }

  /** If it takes many, a file joins the others, and replaces only one of its own name. @param {File[]} files */
  async #take(files, kept = this.#options.many ? this.#uploads : []) {
    const { limit, changed } = this.#options;
    // Only a choice that adds to the last leaves that to finish.
    if (!this.#options.many || !files.length) this.#turn += 1;
    const turn = this.#turn;
    this.#uploads = kept.filter(({ name }) => !files.some((file) => file.name === name));
    this.#sending += 1;
    fill(this.#errors);
    this.#draw();
    changed();
    try {
      const large = files.find((file) => file.size > limit);
      if (large) throw new Error(`${large.name} is larger than this lab's limit of ${scaled(limit, "B")}.`);
      for (const file of files) {
        const copy = new File([await file.arrayBuffer()], file.name);
        const sent = await upload(copy);
        if (turn === this.#turn) this.#uploads.push({ ...sent, copy });
      }
    } catch (error) {
      if (turn === this.#turn) fill(this.#errors, notice("error", messageOf(error)));
    }
    this.#sending -= 1;
    this.#draw();
    changed();
  }

  #draw() {
    const names = this.#uploads.map(({ name, bytes }) => `${name} (${scaled(bytes, "B")})`).join(", ");
    this.#state.textContent = this.busy ? "Uploading…" : names || this.#options.hint;
    this.#clear.hidden = !names;
    this.element.classList.toggle("full", !!names);
  }
}

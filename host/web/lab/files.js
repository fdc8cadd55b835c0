/** The files of a run, and which of them the chosen board takes. */

import { h } from "../views/dom.js";
import { ApiError } from "./api.js";
import { FileSlot } from "./file-slot.js";
import { field, folded } from "./parts.js";

/** @import {Board} from "./types.js" */

const MOST_HARTS = 8;

export class Files {
  #slots;
  /** The programs of hart 1 and those after it. */ #harts;
  #scope;
  #scopeField;

  /** @param {number} limit The largest upload. @param {() => void} changed */
  constructor(limit, changed) {
    /** @param {string} label @param {string} hint */
    const slot = (label, hint, many = false) => new FileSlot({ label, hint, many, limit, changed });
    this.#slots = {
      program: slot("Program", "Drop or pick an ELF file, or a raw binary"),
      symbols: slot("Symbols", "Optional: maps, nm's output or ELF files, such as a ROM's", true),
      sources: slot("Source files", "Optional: the text for annotated source and coverage", true),
      bitfile: slot("Bitfile", "Optional: loaded into the FPGA first"),
      waveform: slot("Waveform", "A VCD, FST or GHW file to profile in place of the board"),
      design: slot("Waveform's design", "Optional: a design file that names the CPU's signals"),
      boot: slot("Boot image", "An ELF file that starts first and runs the program, such as Linux"),
      kernel: slot("Kernel's symbols", "vmlinux, or its System.map"),
    };
    this.#harts = Array.from({ length: MOST_HARTS - 1 }, (_, at) =>
      slot(`Hart ${at + 1}'s program`, "Optional: an ELF file, if it runs another"),
    );
    this.#scope = h("input", { type: "text", placeholder: "only if it has several CPUs", oninput: changed });
    this.#scopeField = field("Scope", this.#scope);
    const { program, symbols, sources, bitfile, waveform, design, boot, kernel } = this.#slots;
    const elements = (/** @type {FileSlot[]} */ ...slots) => slots.map(({ element }) => element);
    this.parts = [
      ...elements(program, symbols, sources, bitfile, ...this.#harts),
      folded(
        "A waveform, or a kernel",
        h("div", { class: "slots" }, ...elements(waveform, design), this.#scopeField, ...elements(boot, kernel)),
      ),
    ];
  }

  get #all() {
    return [...Object.values(this.#slots), ...this.#harts];
  }

  get busy() {
    return this.#all.some(({ busy }) => busy);
  }

  get hasWaveform() {
    return this.#slots.waveform.ids.length > 0;
  }

  /** A bitfile or a waveform brings its own design, of which nothing is known here. */
  get bringsDesign() {
    return this.hasWaveform || this.#slots.bitfile.ids.length > 0;
  }

  /** Hides the slots that are of no use. They keep their files. @param {Board | undefined} board @param {number} harts @param {boolean} mayLoad */
  adapt(board, harts, mayLoad) {
    const { bitfile, waveform, design } = this.#slots;
    bitfile.element.hidden = !(board?.takes_bitfile && mayLoad);
    waveform.element.hidden = board?.kind !== "sim";
    for (const part of [design.element, this.#scopeField]) part.hidden = !this.hasWaveform;
    for (const [at, { element }] of this.#harts.entries()) element.hidden = at + 1 >= harts;
  }

  /** The part of a request that decides what the functions and the board are. */
  readProgram() {
    const { program, symbols, boot, kernel } = this.#slots;
    return {
      program: program.ids.at(0),
      symbols: symbols.ids.join(",") || undefined,
      boot: boot.ids.at(0),
      kernel: kernel.ids.at(0),
      hart_programs: Object.fromEntries(this.#harts.flatMap(({ ids }, at) => ids.map((id) => [at + 1, id]))),
    };
  }

  /** The rest of its part. */
  read() {
    const { sources, bitfile, waveform, design } = this.#slots;
    const scope = this.#scope.value.trim() || undefined;
    return {
      sources: sources.ids,
      bitfile: bitfile.ids.at(0),
      waveform: this.hasWaveform ? { file: waveform.ids[0], design: design.ids.at(0), scope } : undefined,
    };
  }

  /**
   * The answer of `ask`. The daemon drops a file with the last run that used it, or after a day, so it may need them again.
   * @template T
   * @param {() => Promise<T>} ask
   */
  async supplying(ask) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof ApiError && error.lacksUpload)) throw error;
      for (const slot of this.#all) await slot.sendAgain();
      return ask();
    }
  }
}

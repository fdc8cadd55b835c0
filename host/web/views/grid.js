/** A sortable table that keeps only the rows in sight in the document, so its cost does not grow with its length. */

import { fill, h, styled, uniqueId } from "./dom.js";
import { cutName } from "./names.js";
import { hideTip, showTip, UNTIL_LEFT } from "./tooltip.js";

/** @import {Child} from "./dom.js" */
/** @import {Tip} from "./tooltip.js" */
/** @import {Choice} from "./types.js" */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} label
 * @property {string} width A CSS grid track.
 * @property {(row: T) => Child} cell
 * @property {(row: T) => number | string | undefined} [key] What it sorts by. Rows without one go last.
 * @property {string} [kind] Its cells' class. A `number` sorts downwards first.
 * @property {string} [hint]
 */

/**
 * @template T
 * @typedef {object} Options
 * @property {string} label
 * @property {string} [nothing] Shown when there are no rows.
 * @property {boolean} [short] It is only as high as its first few rows, and leaves the rest of the page to others.
 * @property {(row: T) => void} [activate] Called on a click, Enter or Space.
 * @property {(row: T) => boolean} [selected]
 * @property {(row: T) => Tip} [describe] Without it, a row reads out its name if that has no room.
 * @property {Choice} [choice] It keeps the sort.
 * @property {(row: T) => string} [kind] A row's class.
 */

const ROW_HEIGHT = 28;
const SPARE_ROWS = 6;

/** @template T */
export class Grid {
  /** @type {Column<T>[]} */ #columns = [];
  /** @type {T[]} */ #given = [];
  /** @type {T[]} */ #rows = [];
  /** @type {Map<number, HTMLElement>} */ #drawn = new Map();
  #order = { column: -1, down: true };
  #cursor = -1;
  /** The cursor is to be centred, once the grid has a height. */ #centres = false;
  #id = uniqueId();
  #head = h("div", { class: "grid-head", role: "row", "aria-rowindex": 1 });
  #body = h("div", { class: "grid-body", role: "rowgroup" });
  #foot = h("div", { class: "grid-foot", role: "rowgroup" });
  #options;

  /** @param {Options<T>} options */
  constructor(options) {
    this.#options = options;
    this.#body.dataset.nothing = options.nothing ?? "Nothing matches the filter.";
    const attributes = {
      class: `grid${options.activate ? " active" : ""}${options.short ? " short" : ""}`,
      role: "grid",
      tabindex: 0,
      "aria-label": options.label,
      onscroll: () => this.#draw(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event),
      ...UNTIL_LEFT,
    };
    this.element = h("div", attributes, this.#head, this.#body, this.#foot);
    styled(this.element, { "--row": `${ROW_HEIGHT}px` });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** A view has one long grid, and may have several short ones. @returns {`sort${string}`} */
  get #sortKey() {
    const { short, label } = this.#options;
    return short ? `sort.${label.toLowerCase()}` : "sort";
  }

  /** Takes effect at the next `setRows`. @param {Column<T>[]} columns @param {number} sortBy A column's position, unless the reader has chosen one. */
  setColumns(columns, sortBy = -1) {
    this.#columns = columns;
    const sort = this.#options.choice?.[this.#sortKey];
    const column = columns.findIndex(({ label, key }) => key && [label, `-${label}`].includes(sort ?? "?"));
    const usual = { column: sortBy, down: columns[sortBy]?.kind === "number" };
    this.#order = column < 0 ? usual : { column, down: sort !== columns[column].label };
    styled(this.element, { "--columns": columns.map((column) => column.width).join(" ") });
    const heading = (/** @type {Column<T>} */ { label, key, kind, hint }, /** @type {number} */ at) => {
      const content = key && label ? h("button", { type: "button", onclick: () => this.#sortBy(at) }, label) : label;
      return h("div", { role: "columnheader", class: kind, title: hint }, content);
    };
    fill(this.#head, ...columns.map(heading));
  }

  /** @param {T[]} rows @param {T} [total] It stays in sight under the others. */
  setRows(rows, total) {
    this.#given = rows;
    styled(this.element, { "--rows": String(rows.length) });
    this.element.setAttribute("aria-rowcount", String(rows.length + (total ? 2 : 1)));
    fill(this.#foot, total && this.#line(total, rows.length));
    this.#sort();
  }

  /** Draws the rows again, after a change to what their cells show. */
  refresh() {
    this.#drawn.clear();
    this.#body.replaceChildren();
    this.#draw();
  }

  /** Puts the cursor on `row`, in the middle of the view. @param {T} row */
  reveal(row) {
    this.#cursor = this.#rows.indexOf(row);
    this.#centres = true;
    this.#draw();
  }

  /** @param {number} column */
  #sortBy(column) {
    const down = column === this.#order.column ? !this.#order.down : this.#columns[column].kind === "number";
    this.#order = { column, down };
    if (this.#options.choice) this.#options.choice[this.#sortKey] = (down ? "-" : "") + this.#columns[column].label;
    this.#cursor = -1;
    this.element.scrollTop = 0;
    this.#sort();
  }

  #sort() {
    const { column, down } = this.#order;
    const key = this.#columns[column]?.key;
    this.#rows = key ? sorted(this.#given, key, down) : this.#given;
    for (const [at, heading] of [...this.#head.children].entries()) {
      if (at === column) heading.setAttribute("aria-sort", down ? "descending" : "ascending");
      else heading.removeAttribute("aria-sort");
    }
    this.#body.style.height = this.#rows.length ? `${this.#rows.length * ROW_HEIGHT}px` : "";
    this.#body.style.paddingTop = "";
    this.refresh();
  }

  #draw() {
    if (this.#centres && this.element.clientHeight) {
      this.element.scrollTop = (this.#cursor + 1) * ROW_HEIGHT - this.element.clientHeight / 2;
      this.#centres = false;
    }
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.min(this.#rows.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
    for (const [at, line] of this.#drawn) {
      if (at >= first && at < end) continue;
      line.remove();
      this.#drawn.delete(at);
    }
    // Rows that stay are not touched, so the browser lays out only the new ones.
    for (let at = end - 1; at >= first; at--) {
      const line = this.#drawn.get(at) ?? this.#bodyLine(at);
      if (!line.parentNode) this.#body.insertBefore(line, this.#drawn.get(at + 1) ?? null);
      line.classList.toggle("cursor", at === this.#cursor);
      this.#drawn.set(at, line);
    }
    this.#body.style.paddingTop = first ? `${first * ROW_HEIGHT}px` : "";
    this.element.setAttribute("aria-activedescendant", this.#drawn.get(this.#cursor)?.id ?? "");
  }

  /** @param {T} row @param {number} at */
  #line(row, at) {
    const { describe, kind } = this.#options;
    const attributes = {
      role: "row",
      class: kind?.(row),
      "aria-rowindex": at + 2,
      onpointermove: describe && ((/** @type {PointerEvent} */ event) => showTip(describe(row), event.x, event.y)),
    };
    const cells = this.#columns.map(({ kind, cell }) => h("div", { role: "gridcell", class: kind }, cell(row)));
    return h("div", attributes, ...cells);
  }

  /** @param {number} at */
  #bodyLine(at) {
    const { activate, selected } = this.#options;
    const row = this.#rows[at];
    const line = this.#line(row, at);
    line.id = `${this.#id}-${at}`;
    if (selected) line.setAttribute("aria-selected", String(selected(row)));
    line.addEventListener("click", () => {
      // A drag that selects text ends in a click too.
      if (getSelection()?.type === "Range" && getSelection()?.containsNode(line, true)) return;
      this.#cursor = at;
      this.element.focus({ preventScroll: true });
      activate?.(row);
      if (this.element.isConnected) this.#read();
    });
    return line;
  }

  /** Reads out the row that has the cursor. */
  #read() {
    const line = this.#drawn.get(this.#cursor);
    if (!line) return;
    const title = cutName(line);
    const tip = this.#options.describe?.(this.#rows[this.#cursor]) ?? (title && { title, readings: [] });
    if (tip) showTip(tip, this.element.getBoundingClientRect().left + 40, line.getBoundingClientRect().bottom - 10);
    else hideTip();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.target !== this.element || !this.#rows.length) return;
    const room = this.element.clientHeight - this.#head.offsetHeight - this.#foot.offsetHeight;
    const page = Math.floor(room / ROW_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (step !== undefined) this.#moveTo(this.#cursor + step, room);
    else if ([" ", "Enter"].includes(event.key) && this.#rows[this.#cursor]) {
      this.#options.activate?.(this.#rows[this.#cursor]);
    } else return;
    event.preventDefault();
  }

  /** @param {number} at @param {number} room The height in which rows show. */
  #moveTo(at, room) {
    this.#cursor = Math.max(0, Math.min(this.#rows.length - 1, at));
    const top = this.#cursor * ROW_HEIGHT;
    this.element.scrollTop = Math.max(top + ROW_HEIGHT - room, Math.min(top, this.element.scrollTop));
    this.#draw();
    // The page may have to scroll too. The row is wider than the grid, so its first cell stands for it.
    this.#drawn.get(this.#cursor)?.firstElementChild?.scrollIntoView({ block: "nearest" });
    this.#read();
  }
}

/**
 * A grid of a few rows that never change.
 * @template T
 * @param {string} label
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {Choice} choice
 */
export function shortGrid(label, rows, columns, choice) {
  const grid = new Grid({ label, short: true, choice });
  grid.setColumns(columns);
  grid.setRows(rows);
  return grid.element;
}

/**
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => number | string | undefined} key
 * @param {boolean} down
 */
function sorted(rows, key, down) {
  const keyed = rows.map((row) => ({ row, key: key(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === b) return 0;
    if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
    return a < b === down ? 1 : -1;
  });
  return keyed.map(({ row }) => row);
}

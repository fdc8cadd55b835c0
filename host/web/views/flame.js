/** The flame graph, with callers above what they call. */

import { empty, eventPicker, hint, resetButton, search, toolbar } from "./controls.js";
import { own, sum } from "./counts.js";
import { fill, h, styled, uniqueId } from "./dom.js";
import { grouped, percent } from "./format.js";
import { labeller, wholeName } from "./names.js";
import { matcher } from "./pattern.js";
import { waysOn } from "./places.js";
import { showTip, UNTIL_LEFT } from "./tooltip.js";

/** @import {Choice, FlameNode, View} from "./types.js" */
/** @typedef {{name: string, self: number, whole: number, depth: number, parent?: Box, children: Box[]}} Box */

const LEVEL_HEIGHT = 30;
/** A box with less of the width than this is left out until a zoom makes it wider. */
const NARROWEST = 0.001;

/** The root is first, and a parent is before its children. @param {FlameNode[]} nodes @param {number} event */
function boxesOf(nodes, event) {
  /** @type {Box[]} */
  const boxes = [{ name: "all", self: 0, whole: 0, depth: 0, children: [] }];
  for (const { name, parent: above, counts } of nodes) {
    const parent = boxes[(above ?? -1) + 1];
    const box = { name, self: counts[event], whole: counts[event], depth: parent.depth + 1, parent, children: [] };
    parent.children.push(box);
    boxes.push(box);
  }
  for (const box of boxes.toReversed()) {
    if (box.parent) box.parent.whole += box.whole;
    box.children.sort((a, b) => b.whole - a.whole);
  }
  return boxes;
}

/** What the matching boxes cover, with nothing counted twice. @param {Box[]} boxes @param {(name: string) => boolean} matches */
function covered(boxes, matches) {
  /** @type {Set<Box>} */
  const inside = new Set();
  for (const box of boxes) if (box.parent && (inside.has(box.parent) || matches(box.name))) inside.add(box);
  return sum([...inside].map((box) => box.self));
}

/** A function has the same shade wherever it is. @param {string} name */
const shadeOf = (name) => [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 997, 7) / 997;

class Flame {
  #nodes;
  #events;
  #choice;
  /** Each tells apart the boxes under one. @type {Map<Box | undefined, (name: string) => HTMLElement>} */
  #labellers = new Map();
  #ways;
  /** @type {Box[]} */ #boxes = [];
  /** @type {Map<Box, HTMLElement>} */ #drawn = new Map();
  /** @type {Box} */ #top;
  /** @type {Box} */ #cursor;
  #status = h("span", { class: "status", role: "status" });
  #reset = resetButton(
    () => this.#zoom(this.#boxes[0]),
    () => this.graph,
  );
  /** The whole name of the box that has the cursor, and the ways on from it. */ chosen = h("div", {
    class: "toolbar chosen optional",
  });

  /** @param {FlameNode[]} nodes @param {View} view @param {Choice} choice */
  constructor(nodes, view, choice) {
    const { events } = view.profile;
    this.#ways = waysOn(view, choice, ["source", "callers"]);
    this.#nodes = nodes;
    this.#events = events;
    this.#choice = choice;
    this.graph = h("div", {
      class: "flame",
      role: "tree",
      tabindex: 0,
      "aria-label": "Flame graph",
      onkeydown: (event) => this.#press(event),
      ...UNTIL_LEFT,
    });
    const find = search("Search", choice, () => this.#draw());
    this.controls = toolbar(
      find,
      eventPicker(events, choice, () => this.#zoom(this.#weigh())),
      this.#reset,
      this.#status,
    );
    this.#top = this.#weigh();
    this.#cursor = this.#top;
    this.#draw();
  }

  /** Builds the boxes for the chosen event, and gives the one to zoom to. */
  #weigh() {
    this.#boxes = boxesOf(this.#nodes, this.#events.indexOf(this.#choice.event));
    this.#labellers.clear();
    const top = this.#boxes[Number(this.#choice.zoom)];
    return top?.whole ? top : this.#boxes[0];
  }

  /** @param {Box} box */
  #zoom(box) {
    [this.#top, this.#cursor] = [box, box];
    this.#choice.zoom = box.parent && String(this.#boxes.indexOf(box));
    this.#draw();
  }

  #draw() {
    const [root, { event, filter }] = [this.#boxes[0], this.#choice];
    const matches = filter.trim() ? matcher(filter) : undefined;
    const placed = [{ box: this.#top, left: 0, width: 1 }];
    for (let { box: parent, left } of placed) {
      for (const box of parent.children) {
        const width = box.whole / this.#top.whole;
        if (width >= NARROWEST) placed.push({ box, left, width });
        left += width;
      }
    }
    for (let box = this.#top.parent; box; box = box.parent) placed.unshift({ box, left: 0, width: 1 });
    this.#drawn = new Map(placed.map(({ box, left, width }) => [box, this.#element(box, left, width, matches)]));
    if (root.whole) fill(this.graph, ...this.#drawn.values());
    else fill(this.graph, empty(`There are no ${event} to draw`, "Pick another event."));
    this.graph.style.minHeight = `${(placed[placed.length - 1].box.depth + 1) * LEVEL_HEIGHT}px`;
    this.#reset.disabled = this.#top === root;
    const count = matches ? covered(this.#boxes, matches) : this.#top.whole;
    const subject = matches ? "Matches" : this.#top.parent ? "In sight" : "All";
    this.#status.textContent = `${subject}: ${grouped(count)} ${event}, ${percent(count, root.whole)}`;
    this.#select(this.#cursor);
  }

  /** @param {Box} box @param {number} left @param {number} width @param {(name: string) => boolean} [matches] */
  #element(box, left, width, matches) {
    const found = box.parent && matches?.(box.name);
    const muted = matches || !box.parent || box.depth < this.#top.depth;
    const attributes = {
      id: uniqueId(),
      role: "treeitem",
      class: found ? "found" : muted && "plain",
      "aria-level": box.depth + 1,
      "aria-label": `${box.name}, ${grouped(box.whole)} ${this.#choice.event}`,
      onclick: (/** @type {PointerEvent} */ event) => {
        this.#zoom(box);
        this.#describe(box, event.x, event.y);
      },
      onpointermove: (/** @type {PointerEvent} */ event) => this.#describe(box, event.x, event.y),
    };
    const label = width > 0.025 ? [this.#label(box), h("small", {}, percent(box.whole, this.#boxes[0].whole))] : [];
    return styled(h("div", attributes, ...label), {
      left: `${100 * left}%`,
      width: `${100 * width}%`,
      top: `${box.depth * LEVEL_HEIGHT}px`,
      height: `${LEVEL_HEIGHT - 1}px`,
      "--shade": String(shadeOf(box.name)),
    });
  }

  /** @param {Box} box */
  #label({ name, parent }) {
    const label = this.#labellers.get(parent) ?? labeller(parent?.children.map((it) => it.name) ?? [], 0);
    this.#labellers.set(parent, label);
    return label(name);
  }

  /** @param {Box} box @param {number} x @param {number} y */
  #describe(box, x, y) {
    /** @param {string} label @param {number} count */
    const reading = (label, count) => ({ label, value: grouped(count), share: percent(count, this.#boxes[0].whole) });
    showTip(
      { title: box.name, readings: [reading(this.#choice.event, box.whole), reading("its own", box.self)] },
      x,
      y,
    );
  }

  /** @param {Box} box */
  #select(box) {
    this.#drawn.get(this.#cursor)?.removeAttribute("aria-selected");
    this.#cursor = box;
    const element = this.#drawn.get(box);
    element?.setAttribute("aria-selected", "true");
    this.graph.setAttribute("aria-activedescendant", element?.id ?? "");
    fill(this.chosen, ...(box.parent ? [wholeName(box.name), ...this.#ways(box.name)] : []));
    return element;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const cursor = this.#cursor;
    const level = [...this.#drawn.keys()].filter((box) => box.depth === cursor.depth);
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: cursor.children.find((box) => this.#drawn.has(box)),
      ArrowLeft: level[level.indexOf(cursor) - 1],
      ArrowRight: level[level.indexOf(cursor) + 1],
    };
    const zoom = own({ Enter: cursor, " ": cursor, Escape: this.#boxes[0] }, event.key);
    if (event.altKey || !(zoom || Object.hasOwn(moves, event.key))) return;
    event.preventDefault();
    if (zoom) this.#zoom(zoom);
    const element = this.#select(own(moves, event.key) ?? this.#cursor);
    element?.scrollIntoView({ block: "nearest" });
    const box = element?.getBoundingClientRect();
    if (box) this.#describe(this.#cursor, box.left, box.bottom - 8);
  }
}

/** @param {View} view @param {Choice} choice */
export function flameView(view, choice) {
  if (!view.flame) {
    const advice = "A flame graph would count some addresses twice. Profile without overlapping ranges.";
    return empty("The rows overlap", advice);
  }
  const { controls, graph, chosen } = new Flame(view.flame, view, choice);
  const flat = view.profile.calls ? "" : " For call paths, profile with `--calls`.";
  return h(
    "div",
    { class: "view" },
    controls,
    h("div", { class: "sheet" }, graph),
    chosen,
    hint(`Click a box to zoom, and to go on from it. Keys: arrows move, Enter zooms, Esc shows all.${flat}`),
  );
}

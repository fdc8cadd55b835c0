/** The ways from a name in one view to its function in another. */

import { button } from "./controls.js";

/** @import {Choice, Row, View} from "./types.js" */
/** @typedef {{function: string, line?: string}} Place */

/**
 * Finds the function of a row or a frame, and the views that have something to say of it.
 * @param {View} view
 * @returns {(name: string) => {place: Place, tabs: string[]}}
 */
function finder({ profile: { rows, source, calls } }) {
  const known = {
    source: new Set(source?.listings.map((listing) => listing.function)),
    callers: new Set(calls?.nodes.map((node) => node.name)),
  };
  const frames = new Map(rows.map((row) => [row.name, row.frames]));
  return (name) => {
    const own = frames.get(name);
    const isFunction = known.source.has(name) || !own?.length;
    const place = isFunction
      ? { function: name }
      : { function: own[own.length - 1].function, line: String(own[0].line ?? "") };
    return { place, tabs: Object.entries(known).flatMap(([tab, names]) => (names.has(place.function) ? [tab] : [])) };
  };
}

/**
 * What a click on a row does: it opens the source, or else the callers, if the profile has either.
 * @template {{name: string}} [T=Row]
 * @param {View} view
 * @param {Choice} choice
 * @returns {((row: T) => void) | undefined}
 */
export function rowOpener(view, choice) {
  if (!view.profile.source && !view.profile.calls) return undefined;
  const find = finder(view);
  return ({ name }) => {
    const { place, tabs } = find(name);
    if (tabs.length) choice.open(tabs[0], place);
  };
}

const LABELS = { source: "Its source", callers: "Its callers and callees" };

/**
 * Gives buttons that lead from a name to `tabs`. Where the profile lacks a view's data, that view says how to get it.
 * @param {View} view
 * @param {Choice} choice
 * @param {("source" | "callers")[]} tabs
 * @returns {(name: string) => HTMLButtonElement[]}
 */
export function waysOn(view, choice, tabs) {
  const [find, has] = [finder(view), { source: view.profile.source, callers: view.profile.calls }];
  return (name) => {
    const { place, tabs: open } = find(name);
    const offered = tabs.filter((tab) => open.includes(tab) || !has[tab]);
    return offered.map((tab) => button(LABELS[tab], () => choice.open(tab, place)));
  };
}

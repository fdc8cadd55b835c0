/** What the reader has chosen. It lives in the address's fragment, as in `#table?event=loads`, so a link shares it. */

/** @import {Choice} from "./types.js" */

/** These carry over from view to view. The rest, such as a sort or a zoom, belong to one view. */
const SHARED = ["event", "filter", "function", "task", "hart"];

/** @param {string} tab @param {Record<string, unknown>} values @param {Record<string, string>} usual */
function fragment(tab, values, usual) {
  const differs = (/** @type {[string, unknown]} */ [key, value]) =>
    typeof value === "string" && value !== (usual[key] ?? "");
  const query = new URLSearchParams(/** @type {string[][]} */ (Object.entries(values).filter(differs)));
  return `#${tab}${query.size ? `?${query}` : ""}`;
}

/** The view that the address names. */
export const chosenTab = () => location.hash.slice(1).split("?")[0];

/**
 * What the address has now. To set one of its keys is to change the address.
 * @param {string[]} events Those that may be chosen.
 * @param {string} lead The event unless another is chosen.
 * @param {() => void} opened Called when `open` has changed the address.
 * @returns {Choice}
 */
export function readChoice(events, lead, opened) {
  const [tab, usual] = [chosenTab(), { event: lead, filter: "" }];
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(tab.length + 1)));
  /** @type {Choice} */
  const values = {
    ...usual,
    ...given,
    event: events.includes(given.event) ? given.event : lead,
    open(to, changes = {}, replace = false) {
      const shared = Object.fromEntries(Object.entries(values).filter(([key]) => SHARED.includes(key)));
      const address = fragment(to, { ...shared, ...changes }, usual);
      history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
      opened();
    },
  };
  return new Proxy(values, {
    set(_, key, value) {
      if (Reflect.get(values, key) === value) return true;
      Reflect.set(values, key, value);
      history.replaceState(null, "", fragment(tab, values, usual));
      return true;
    },
  });
}

/** The two ends of a `zoom` such as `10-20`, or 0 and `most` if it is not within those. @param {Choice} choice @param {number} most */
export function zoomOf({ zoom }, most) {
  const [from, to] = (zoom ?? "").split("-").map(Number);
  return [from, to].every(Number.isInteger) && from < to && to <= most ? [from, to] : [0, most];
}

/** Settings that outlive the page. Where the browser refuses storage, as some do for files, they last until it closes. */

/** @type {Map<string, string | null>} */
const unsaved = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : localStorage.getItem(`statsmod.${key}`);
  } catch {
    return null;
  }
}

/** Calls `changed` when another tab has set or forgotten it. @param {string} key @param {() => void} changed */
export function onChange(key, changed) {
  addEventListener("storage", (event) => [null, `statsmod.${key}`].includes(event.key) && changed());
}

/** @param {string} key @param {string | null} value Null forgets it. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`statsmod.${key}`);
    else localStorage.setItem(`statsmod.${key}`, value);
  } catch {
    unsaved.set(key, value);
  }
}

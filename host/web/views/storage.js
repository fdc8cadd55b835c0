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

/** @param {string} key @param {string | null} value Null forgets it. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`statsmod.${key}`);
    else localStorage.setItem(`statsmod.${key}`, value);
  } catch {
    unsaved.set(key, value);
  }
}

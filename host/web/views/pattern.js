/**
 * A test of names, in any letter case. Plain text may be anywhere in a name. With `*` or `?` it must match all of it.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
export function matcher(query) {
  const pattern = query.trim().toLowerCase();
  if (/[*?]/.test(pattern)) return (name) => matches(pattern, name.toLowerCase());
  return (name) => name.toLowerCase().includes(pattern);
}

/**
 * Goes back only to the last star. A regular expression takes exponential time over many stars.
 * @param {string} pattern
 * @param {string} name
 */
function matches(pattern, name) {
  let [want, at, star, resume] = [0, 0, -1, 0];
  while (at < name.length) {
    if (pattern[want] === "*") [star, resume, want] = [want, at, want + 1];
    else if (pattern[want] === "?" || pattern[want] === name[at]) [want, at] = [want + 1, at + 1];
    else if (star >= 0) [want, at, resume] = [star + 1, resume + 1, resume + 1];
    else return false;
  }
  return /^\**$/.test(pattern.slice(want));
}

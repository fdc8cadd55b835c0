/** Figures as text, written as the terminal's reports write them. */

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const DECIMAL = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** Every digit of a count. @param {number} count */
export const grouped = (count) => WHOLE.format(count);

/** @param {number} count */
export const signed = (count) => (count > 0 ? "+" : "") + grouped(count);

/** @param {import("./types.js").Address} address */
export function hex(address) {
  const whole = typeof address === "number" ? address : BigInt(address.digits);
  return `0x${whole.toString(16).padStart(8, "0")}`;
}

/** @param {number} count @param {string} one */
export const plural = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A share, which never shows something as nothing. @param {number} part @param {number} whole */
export function percent(part, whole) {
  const share = (100 * part) / (whole || 1);
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** Two decimals, unless they would show something as nothing or be too wide. @param {number} value */
export function decimal(value) {
  const size = Math.abs(value);
  return size === 0 || (size >= 0.005 && size < 1e15) ? DECIMAL.format(value) : value.toExponential(1);
}

/** @type {[number, string][]} */
const PREFIXES = [
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
  [1, ""],
  [1e-3, "m"],
  [1e-6, "µ"],
  [1e-9, "n"],
  [1e-12, "p"],
  [1e-15, "f"],
];

/** Four digits and an SI prefix. @param {number} value @param {string} unit */
export function scaled(value, unit) {
  const size = Number(Math.abs(value).toPrecision(4));
  const [scale, prefix] = PREFIXES.find(([scale]) => size >= scale) ?? [1, ""];
  return `${Number((value / scale).toPrecision(4))} ${prefix}${unit}`;
}

/** A metric's value. @param {number} value */
export function measure(value, unit = "") {
  if (unit === "%") return `${decimal(value)}%`;
  return unit === "B/s" ? scaled(value, unit) : decimal(value);
}

/** Look-ups in a profile. Its keys are users' names, so `constructor` must not find Object's. */

/** @import {Counts, Profile, Row, View} from "./types.js" */

/**
 * @template T
 * @param {Record<string, T> | undefined} record
 * @param {string} key
 */
export const own = (record, key) => (record && Object.hasOwn(record, key) ? record[key] : undefined);

/** @param {Counts | undefined} counts @param {string} event */
export const countOf = (counts, event) => own(counts, event) ?? 0;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Whether anything happened in it, or in a loop inside it. @param {Row} row */
export const isBusy = (row) => Object.values(row.loop?.whole ?? row.counts).some((count) => count > 0);

/** The rows, and what fell in none of them if anything did. @param {View} view @returns {Row[]} */
export function rowsOf({ profile, other_metrics: metrics }) {
  const other = { name: "(other)", counts: profile.other, metrics, ...profile.sampled?.other };
  return isBusy(other) ? [...profile.rows, other] : profile.rows;
}

/** @param {Profile} profile @returns {Row} */
export function totalOf(profile) {
  const metrics = (profile.metrics ?? []).flatMap(({ name, total }) => (total === undefined ? [] : [[name, total]]));
  return { name: "total", counts: profile.total, metrics: Object.fromEntries(metrics), ...profile.sampled?.total };
}

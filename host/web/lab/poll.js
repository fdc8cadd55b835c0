/** Asks the daemon again and again, and rides out its restarts. */

import { notice } from "../views/controls.js";
import { ApiError } from "./api.js";

/** @import {Visit} from "./types.js" */

const RETRY_MS = 1000;

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * The answer of `ask`. While the daemon is away it says so on the page, and keeps trying.
 * @template T
 * @param {Pick<Visit, "main" | "signal">} visit
 * @param {() => Promise<T>} ask
 */
export async function patiently({ main, signal }, ask) {
  const away = notice("error", "The daemon does not answer. This page carries on when it is back.");
  try {
    for (;;) {
      signal.throwIfAborted();
      try {
        return await ask();
      } catch (error) {
        if (!(error instanceof ApiError && error.passing)) throw error;
      }
      if (!away.parentNode) main.prepend(away);
      await pause(RETRY_MS);
    }
  } finally {
    away.remove();
  }
}

/**
 * Calls `changed` with the first answer and each that differs from the last, until the visit ends.
 * @template T
 * @param {Visit} visit
 * @param {() => Promise<T>} ask
 * @param {(answer: T) => void} changed
 */
export async function watch(visit, ask, changed) {
  for (let last = ""; ; await pause(RETRY_MS)) {
    const answer = await patiently(visit, ask);
    if (JSON.stringify(answer) !== last) changed(answer);
    last = JSON.stringify(answer);
  }
}

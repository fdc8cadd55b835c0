/** The only file that talks to the daemon. */

import { save } from "../views/dom.js";
import { recall } from "../views/storage.js";

/** @typedef {{method?: string, body?: BodyInit, type?: string, signal?: AbortSignal, token?: string}} Call */

/** The window gets this event when the daemon refuses the token. */
export const REFUSED = "statsmod-refused";

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} message For people. @param {Headers} [headers] */
  constructor(status, message, headers) {
    super(message);
    this.status = status;
    this.lacksUpload = headers?.get("Statsmod-Missing") === "upload";
  }

  /** The daemon is away, and may come back. A proxy before it answers 502 to 504 then. */
  get passing() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @template T
 * @param {string} path
 * @param {Call} call
 * @param {(response: Response) => Promise<T>} read
 */
async function send(path, { method, body, type, signal, token }, read) {
  const headers = { Authorization: `Bearer ${token ?? recall("token")}`, ...(type && { "Content-Type": type }) };
  try {
    const response = await fetch(`/api/v1${path}`, { method, body, headers, signal, cache: "no-store" });
    if (response.ok) return await read(response);
    if (response.status === 401 && token === undefined) dispatchEvent(new Event(REFUSED));
    const { error } = await response.json().catch(() => ({}));
    throw new ApiError(
      response.status,
      error ?? `The daemon answered with status ${response.status}.`,
      response.headers,
    );
  } catch (error) {
    // This is how fetch says that the connection failed.
    throw error instanceof TypeError ? new ApiError(0, "The daemon does not answer.") : error;
  }
}

/** Whether the daemon takes `token`. @param {string} token */
export const knows = (token) =>
  send("/session", { token }, async () => true).catch((error) =>
    error.status === 401 ? false : Promise.reject(error),
  );

/** @param {string} path @param {AbortSignal} [signal] */
export const get = (path, signal) => send(path, { signal }, (response) => response.json());

/** @param {string} path @param {AbortSignal} [signal] */
export const getBytes = (path, signal) => send(path, { signal }, (response) => response.arrayBuffer());

/** @param {string} path @param {object} [json] @param {AbortSignal} [signal] */
export const post = (path, json = {}, signal = undefined) =>
  send(path, { method: "POST", body: JSON.stringify(json), type: "application/json", signal }, (response) =>
    response.json(),
  );

/** @param {string} path */
export const remove = (path) => send(path, { method: "DELETE" }, (response) => response.text());

/** @param {File} body @returns {Promise<import("./types.js").Upload>} */
export function upload(body) {
  const call = { method: "POST", body, type: "application/octet-stream" };
  return send(`/uploads?name=${encodeURIComponent(body.name)}`, call, (response) => response.json());
}

/** A plain link cannot carry the token. @param {string} path @param {string} name */
export const download = async (path, name) => save(name, await send(path, {}, (response) => response.blob()));

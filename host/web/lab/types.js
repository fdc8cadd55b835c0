/** The JSON of the daemon's API, as far as the lab reads it. `/api/v1/openapi.json` describes all of it. */

/** @typedef {{user: string, role: "reader" | "user" | "loader" | "admin", version: string, limits: {upload_bytes: number, queue: number}}} Session */
/** @typedef {{id: string, name: string, bytes: number}} Upload */
/** @typedef {{name: string, address: string, bytes: number}} FunctionSymbol */
/** @typedef {{name: string, isa: string, warnings: string[], functions: FunctionSymbol[], description: Description | null}} Symbols */
/** @typedef {{passes: number, at_least: boolean, rows: number, events: string[]}} Plan */
/** @typedef {{step: string, pass: number, passes: number, cycles: number, place: string | null, stopping: boolean}} Progress */
/** @typedef {"flag" | "number" | "address" | "text" | "words" | "names"} Kind */
/** @typedef {{key: string, flag: string, group: string, help: string, kind: Kind, choices: string[]}} Offer */

/**
 * @typedef {object} Description
 * @property {boolean} [wide]
 * @property {string} name
 * @property {number} clock_hz
 * @property {string[]} events
 * @property {string[]} [estimates]
 * @property {number} lanes
 * @property {number} [groups]
 * @property {number} [harts]
 * @property {boolean} [regions]
 * @property {{name: string}} [cpu]
 * @property {{rows: number}} [table]
 * @property {object} [calls]
 * @property {object} [intervals]
 * @property {object} [tasks]
 * @property {object} [data]
 * @property {object} [soc]
 * @property {object} [sensor]
 * @property {number} [context_bits]
 */

/**
 * @typedef {object} Board
 * @property {string} name
 * @property {string} kind
 * @property {string} state
 * @property {string | null} problem
 * @property {number} queued
 * @property {number | null} running
 * @property {number} time_limit_s
 * @property {boolean} takes_bitfile
 * @property {Description | null} description
 */

/**
 * @typedef {object} Run
 * @property {number} id
 * @property {string} board
 * @property {string} user
 * @property {string} program
 * @property {string | null} name
 * @property {string} asked
 * @property {string} [command]
 * @property {string} state
 * @property {string} submitted_at
 * @property {string | null} error
 * @property {string[]} warnings
 * @property {{options?: object, bitfile?: string | null}} [request]
 * @property {number | null} position
 * @property {string | null} waiting
 * @property {Progress | null} progress
 * @property {{exact: boolean, passes: number, event: string, total: number, exit_status: number | null} | null} result
 */

/**
 * What a page is given. It draws into `main`, which is its own, and stops its work when `signal` aborts.
 * @typedef {{main: HTMLElement, signal: AbortSignal, session: Session, offers: Offer[]}} Visit
 */

export {};

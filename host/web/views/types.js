/** The JSON that the views read. `host/src/profile` and `host/src/report` define it. */

/** @typedef {Record<string, number>} Counts */
/** @typedef {number | {digits: string}} Address One above 2^53 would be rounded as a number. */
/** @typedef {{function: string, file?: string, line?: number}} Frame */
/** @typedef {{name: string, expression: string, unit?: string, total?: number, sampling_ratio?: number}} Metric */
/** @typedef {{address: Address, text: string, frames?: Frame[]}} Instruction */
/** @typedef {{counts?: Counts, instructions: Instruction[]}} Piece */
/** @typedef {{function: string, pieces: Piece[]}} Listing */
/** @typedef {{by: string, listings: Listing[], files?: Record<string, Record<string, string>>}} Source */
/** @typedef {{start: number, end: number, total: Counts, rows?: Record<string, Counts>}} Slice */
/** @typedef {{name: string, parent: number | null, counts: number[]}} FlameNode */
/** @typedef {{name: string, before: number | null, after: number | null}} Change */
/** @typedef {{caveats?: string[], differences?: string[], warnings?: string[]}} Remarks */
/** @typedef {Remarks & {exact: boolean, events: {event: string, total: Change, rows: Change[]}[]}} Diff */
/** @typedef {{name: string, file: string, description: string}} Format */
/** @typedef {{depth: number, whole: Counts, entries?: number, iterations?: number, mean_trips?: number}} Loop */

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {Counts} counts
 * @property {string} [task]
 * @property {Counts} [inclusive]
 * @property {number} [calls]
 * @property {Frame[]} [frames]
 * @property {Loop} [loop]
 * @property {Record<string, number>} [metrics]
 * @property {number} [samples]
 * @property {number} [energy_j]
 * @property {number} [energy_margin_j]
 * @property {number} [power_w]
 */

/** @typedef {Pick<Row, "samples" | "energy_j" | "energy_margin_j" | "power_w">} Energy */
/** @typedef {{base_w: number, energy_per_event_j: Counts, held_out_error: number, constant_error: number}} Fit */

/**
 * @typedef {object} Sampled
 * @property {boolean} simulated
 * @property {number} readings
 * @property {number} dropped
 * @property {Energy} total
 * @property {Energy} other
 * @property {number} [peak_w]
 * @property {Fit} [fit]
 */

/**
 * @typedef {object} Region
 * @property {string} name
 * @property {number} count
 * @property {number} min
 * @property {number} mean
 * @property {number} max
 * @property {number} unfinished
 * @property {number} [longest_after]
 * @property {Bin[]} [histogram]
 */

/** @typedef {{min: number, max: number, count: number}} Bin */
/** @typedef {{name: string, parent?: number, task?: string, trap?: boolean, calls: number, counts: Counts}} CallNode */
/** @typedef {{count: number, cycles: number, min: number, max: number, max_at: number}} Times */
/** @typedef {{name: string, count: number, latency: Times, length: Times, waiting?: number}} Interrupt */
/** @typedef {{cycles: number, start: number, pc: Address, function?: string, never_on?: boolean}} InterruptsOff */

/**
 * @typedef {object} Realtime
 * @property {number} cycles
 * @property {{name: string, runs: Times}[]} tasks
 * @property {Interrupt[]} interrupts
 * @property {InterruptsOff} [interrupts_off]
 * @property {[start: number, end: number][]} gaps
 * @property {[start: number, end: number, task: number][]} runs
 * @property {[start: number, end: number, interrupt: number, latency: number | null][]} handlers
 * @property {number} [listed_until]
 */

/** @typedef {{name: string, size: number, used: number}} Stack */
/** @typedef {{rows: [string, string], sets: number, misses: number}} Conflict */
/** @typedef {{line: number, taken: number, not_taken: number}} Branch */
/** @typedef {{lines: Record<string, number>, functions: {count: number}[], branches: Branch[]}} FileCoverage */

/**
 * @typedef {object} Profile
 * @property {number} passes
 * @property {string[]} events
 * @property {Counts} total
 * @property {Counts} other
 * @property {Row[]} rows
 * @property {{follow?: string[], power?: boolean}} [request]
 * @property {Metric[]} [metrics]
 * @property {boolean} [overlapping]
 * @property {number} [hart]
 * @property {{function: string, range: [Address, Address], cycles: number}[]} [waits]
 * @property {string} [program]
 * @property {string} [design]
 * @property {string} [cpu]
 * @property {number} [clock_hz]
 * @property {number} [context]
 * @property {string} [task]
 * @property {string[]} [modes]
 * @property {number} [exit_status]
 * @property {boolean} [repeatable]
 * @property {{nodes: CallNode[]}} [calls]
 * @property {Realtime} [realtime]
 * @property {Region} [region]
 * @property {{interval: number, merged: number, intervals: Slice[]}} [timeline]
 * @property {Slice[]} [dumps]
 * @property {number} [dumps_missed]
 * @property {Source} [source]
 * @property {Sampled} [sampled]
 * @property {{stacks: Stack[], conflicts: Conflict[]}} [data]
 * @property {{files: Record<string, FileCoverage>}} [coverage]
 */

/** @typedef {[start: number, end: number, watts: number]} Stretch Its times are in seconds. */
/** @typedef {{hart: number, cycles: number} & Record<"working" | "spinning" | "asleep" | "contended", number | null>} Load */

/**
 * @typedef {object} View
 * @property {Profile} profile With several harts, their sum.
 * @property {View[]} harts
 * @property {Load[]} loads
 * @property {number | null} imbalance
 * @property {number | null} seconds
 * @property {Record<string, number>} other_metrics Of what fell in no row.
 * @property {Stretch[]} power Where it was measured.
 * @property {boolean} ranks_by_energy
 * @property {string | null} caveat Why it is not exact.
 * @property {string} by What a row is.
 * @property {string} lead The event to rank by.
 * @property {string[]} stack Events that split the cycles with no overlap.
 * @property {FlameNode[] | null} flame
 * @property {string[]} warnings
 * @property {Diff} [diff]
 * @property {string} [baseline]
 * @property {Format[]} [formats]
 */

/**
 * What the reader chose. `open` goes to a tab, which is a step for Back to undo unless it is to `replace` this one.
 * @typedef {{event: string, filter: string, open: (tab: string, changes?: object, replace?: boolean) => void} & Chosen} Choice
 * @typedef {{[key in Switch | "function" | "line" | "task" | "hart" | "file" | "part" | "zoom" | `sort${string}`]?: string}} Chosen
 * @typedef {"idle" | "scale" | "disassembly" | "missed"} Switch
 */

/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {string} label
 * @property {(view: View, choice: Choice) => HTMLElement} draw
 * @property {(view: View) => unknown} [suits] Whether it is offered. Without this it always is.
 */

export {};

/** Turns a function's machine code into the lines that the source view shows. */

import { countOf, own, sum } from "./counts.js";
import { hex } from "./format.js";

/** @import {Instruction, Listing, Piece, Source} from "./types.js" */

/**
 * @typedef {object} Line
 * @property {"file" | "gap" | "text" | "code"} kind
 * @property {string} place Its number or address.
 * @property {string} text
 * @property {Piece[]} pieces Those whose counts stand beside it.
 * @property {string} [note]
 */

/** The lines of text shown on each side of one that has code. */
const CONTEXT = 3;

/** @param {Piece[]} pieces @param {string} event */
export const weight = (pieces, event) => sum(pieces.map((piece) => countOf(piece.counts, event)));

/** @param {string} path */
const fileName = (path) => path.replace(/^.*[/\\]/, "");

/** @param {Instruction} instruction */
const origin = ({ frames = [] }) =>
  frames
    .map(({ function: name, file, line }) => (file && line ? `${name} ${fileName(file)}:${line}` : name))
    .join(" in ");

/** A count stands by the first of the instructions that share it. @param {Piece[]} pieces @returns {Line[]} */
export function disassembly(pieces) {
  let last = "";
  return pieces.flatMap((piece) =>
    piece.instructions.map((instruction, at) => {
      const note = origin(instruction) === last ? "" : origin(instruction);
      last = origin(instruction);
      return { kind: "code", place: hex(instruction.address), text: instruction.text, note, pieces: at ? [] : [piece] };
    }),
  );
}

/** Whether the text of any of its lines is known. @param {Listing} listing @param {Source} source */
export const hasText = ({ pieces }, { files }) =>
  pieces.some(({ instructions }) => own(files, instructions[0]?.frames?.[0]?.file ?? ""));

/** The pieces of each line of each file, unless several lines were counted together. @param {Listing} listing */
function piecesByLine({ pieces }) {
  /** @type {Map<string, Map<number, Piece[]>>} */
  const files = new Map();
  for (const piece of pieces) {
    const [first, ...rest] = piece.instructions.map(({ frames }) => frames?.[0]);
    if (rest.some((frame) => frame?.file !== first?.file || frame?.line !== first?.line)) return undefined;
    const [file, line] = first?.file && first.line ? [first.file, first.line] : ["", 0];
    const lines = files.get(file) ?? new Map();
    if (!lines.has(line)) lines.set(line, []);
    lines.get(line).push(piece);
    files.set(file, lines);
  }
  return files;
}

/**
 * The function's source lines, or none if its counts cannot be given to lines.
 * @param {Listing} listing
 * @param {Source} source
 */
export function sourceLines(listing, source) {
  const files = [...(piecesByLine(listing) ?? [])];
  if (!files.some(([file]) => file)) return [];
  /** @type {Line[]} */
  const lines = [];
  for (const [file, counted] of files) {
    const text = own(source.files, file);
    const folder = file.slice(0, -fileName(file).length);
    const note = file && !text ? "its text was not found, and not uploaded" : folder;
    lines.push({ kind: "file", place: "", text: fileName(file) || "Code with no source line", note, pieces: [] });
    const near = [...counted.keys()].flatMap((at) =>
      Array.from({ length: 2 * CONTEXT + 1 }, (_, n) => at + n - CONTEXT),
    );
    const numbers = [...new Set(near)].filter((at) => counted.has(at) || own(text, String(at)) !== undefined);
    for (const [at, number] of numbers.sort((a, b) => a - b).entries()) {
      if (text && at && number > numbers[at - 1] + 1) lines.push({ kind: "gap", place: "⋯", text: "", pieces: [] });
      const words = own(text, String(number))?.replaceAll("\t", "    ") ?? "";
      lines.push({
        kind: "text",
        place: number ? String(number) : "?",
        text: words,
        pieces: counted.get(number) ?? [],
      });
    }
  }
  return lines;
}

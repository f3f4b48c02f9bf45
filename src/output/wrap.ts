import { Buffer } from "node:buffer";
import { isContinuation, NEWLINE, SPACE, TAB } from "../json/bytes.ts";
import { BREAK_SEARCH_BYTES } from "../json/strings.ts";
import { Batch } from "./batch.ts";

/** Breaks the lines of a text that are over the budget. Each piece must end between characters. */
export function* wrapLines(pieces: Iterable<Buffer>, maxLine: number): Generator<Buffer> {
  const batch = new Batch();
  let column = 0;
  for (const piece of pieces) {
    let copied = 0;
    let at = 0;
    while (at < piece.length) {
      const room = maxLine - column;
      const window = piece.subarray(at, at + room + 1);
      const lineEnd = window.lastIndexOf(NEWLINE);
      if (lineEnd < 0 && window.length <= room) {
        column += window.length;
        break;
      }
      column = 0;
      at += lineEnd >= 0 ? lineEnd + 1 : breakPoint(window, room);
      if (lineEnd >= 0) continue;
      batch.copy(piece, copied, at);
      batch.byte(NEWLINE);
      copied = at;
    }
    batch.copy(piece, copied, piece.length);
    if (batch.full) yield* batch.drain();
  }
  yield* batch.drain();
}

function breakPoint(line: Buffer, room: number): number {
  for (let at = room; at > 0 && at > room - BREAK_SEARCH_BYTES; at--) {
    if (line[at - 1] === SPACE || line[at - 1] === TAB) return at;
  }
  let at = room;
  while (isContinuation(line[at])) at--;
  return at;
}

/** A message as whole lines within the budget. */
export function wrapMessage(text: string, maxLine: number): Buffer {
  const bytes = Buffer.from(text.endsWith("\n") ? text : `${text}\n`);
  return bytes.length <= maxLine ? bytes : collect(wrapLines([bytes], maxLine));
}

/** Joins a writer's chunks, each of which is valid only briefly. */
export function collect(chunks: Iterable<Buffer>): Buffer {
  return Buffer.concat(Array.from(chunks, (chunk) => Buffer.from(chunk)));
}

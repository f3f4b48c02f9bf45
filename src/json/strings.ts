import { Buffer } from "node:buffer";
import { BACKSLASH, isContinuation, LOWER_U, NEWLINE, QUOTE, RETURN, SPACE } from "./bytes.ts";
import { noteGarbage } from "./garbage.ts";
import { isEscaped, type Span, stringEnd } from "./navigate.ts";

/** How far back a break looks for white space. */
export const BREAK_SEARCH_BYTES = 64;
const DECODE_PIECE_BYTES = 256 * 1024;
const ESCAPED_PAIR = /^\\ud[89ab]..\\ud[c-f]..$/i;

/**
 * Where to end a piece of a string's content that starts at `start` and holds at most `room` bytes (12 or more).
 * The cut splits no character, escape or surrogate pair, and follows white space where there is some nearby.
 */
export function cutPoint(bytes: Buffer, start: number, end: number, room: number): number {
  if (end - start <= room) return end;
  const limit = start + room;
  for (let at = limit, floor = Math.max(start + 1, limit - BREAK_SEARCH_BYTES); at > floor; at--) {
    const byte = bytes[at - 1];
    if (byte === SPACE || ((byte === 0x6e || byte === 0x74) && isEscaped(bytes, at - 1, start))) return at;
  }
  let cut = limit;
  while (isContinuation(bytes[cut])) cut--;
  for (let back = 1; back <= 5; back++) {
    const opens = bytes[cut - back] === BACKSLASH && !isEscaped(bytes, cut - back, start);
    if (opens && (back === 1 || bytes[cut - back + 1] === LOWER_U)) {
      cut -= back;
      break;
    }
  }
  const splitsPair =
    bytes[cut] === BACKSLASH &&
    cut - 6 >= start &&
    ESCAPED_PAIR.test(bytes.toString("latin1", cut - 6, cut + 6)) &&
    !isEscaped(bytes, cut - 6, start);
  return splitsPair ? cut - 6 : cut;
}

/** The UTF-8 of a string literal's value, in pieces that end between characters. */
export function* decodeString(bytes: Buffer, literal: Span): Generator<Buffer> {
  for (let at = literal.start + 1, end = literal.end - 1; at < end; ) {
    const cut = cutPoint(bytes, at, end, DECODE_PIECE_BYTES);
    const piece = bytes.subarray(at, cut);
    yield piece.includes(BACKSLASH) ? Buffer.from(JSON.parse(`"${piece.toString()}"`) as string) : piece;
    noteGarbage(piece.length);
    at = cut;
  }
}

/** A string's value as one buffer. */
export function decodeWhole(bytes: Buffer, literal: Span): Buffer {
  const decoded = Buffer.allocUnsafe(literal.end - literal.start);
  let length = 0;
  for (const piece of decodeString(bytes, literal)) length += piece.copy(decoded, length);
  return decoded.subarray(0, length);
}

/** The literal of a string that holds this text. */
export function quote(text: Buffer): Buffer {
  // Latin-1 maps bytes to characters one to one, and JSON escapes none of those above ASCII.
  return Buffer.from(JSON.stringify(text.toString("latin1")), "latin1");
}

/** Valid JSON without line breaks. Most has none, and is not copied. */
export function onOneLine(bytes: Buffer): Buffer {
  return bytes.includes(NEWLINE) || bytes.includes(RETURN) ? compact(bytes) : bytes;
}

/** Valid JSON without the white space between its tokens. */
export function compact(bytes: Buffer): Buffer {
  const packed = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; ) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      const end = stringEnd(bytes, at);
      length += bytes.copy(packed, length, at, end);
      at = end;
    } else {
      if (byte > SPACE) packed[length++] = byte;
      at++;
    }
  }
  return packed.subarray(0, length);
}

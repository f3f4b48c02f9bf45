// Each function checks the token that starts at a place, and gives its end.
import { BACKSLASH, LOWER_U, QUOTE, SPACE } from "./bytes.ts";

export class JsonSyntaxError extends Error {
  readonly offset: number;

  constructor(expected: string, offset: number) {
    super(`expected ${expected}`);
    this.offset = offset;
  }
}

/** `from` is inside the string, and `words` is a view of the same bytes. */
export function scanRestOfString(bytes: Uint8Array, words: DataView, from: number): number {
  const length = bytes.length;
  let at = from | 0;
  while (at < length) {
    at = skipOrdinary(words, at, (length - 5) | 0);
    const byte = bytes[at] as number;
    if (byte === QUOTE) return at + 1;
    if (byte < SPACE) break;
    at = byte === BACKSLASH ? scanEscape(bytes, at) | 0 : at + 1;
  }
  throw new JsonSyntaxError("a closing quote, or an escape in place of a line break or control character", at);
}

/**
 * Goes to the next quote, control character or backslash, four bytes at a time, or else just past `last`.
 * It passes over `\n` too: stopping once in every line of prose would take half as long again.
 */
function skipOrdinary(words: DataView, from: number, last: number): number {
  let at = from | 0;
  for (; at <= last; at += 4) {
    // Each mask has the top bit of the bytes that it names, and its lowest bit is exact.
    const word = words.getInt32(at, true);
    const next = words.getInt32(at + 1, true) ^ 0x6e6e6e6e;
    const notBeforeN = ((next & 0x7f7f7f7f) + 0x7f7f7f7f) | next;
    const quoteOrControl = ((word ^ 0x02020202) - 0x21212121) | 0;
    const backslash = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
    const special = (quoteOrControl | (backslash & notBeforeN)) & ~word & 0x80808080;
    if (special !== 0) return at + ((31 - Math.clz32(special & -special)) >> 3);
  }
  return at;
}

function scanEscape(bytes: Uint8Array, at: number): number {
  switch (bytes[at + 1]) {
    case QUOTE:
    case BACKSLASH:
    case 0x2f: // "/"
    case 0x62: // b
    case 0x66: // f
    case 0x6e: // n
    case 0x72: // r
    case 0x74: // t
      return at + 2;
    case LOWER_U:
      if (isHex(bytes[at + 2]) && isHex(bytes[at + 3]) && isHex(bytes[at + 4]) && isHex(bytes[at + 5])) return at + 6;
  }
  throw new JsonSyntaxError("a valid escape (a backslash itself is written \\\\)", at);
}

export function scanScalar(bytes: Uint8Array, start: number): number {
  const first = bytes[start] as number;
  if (first >= 0x66) {
    const word = first === 0x74 ? "true" : first === 0x66 ? "false" : "null";
    for (let index = 0; index < word.length; index++) {
      if (bytes[start + index] !== word.charCodeAt(index)) throw new JsonSyntaxError("a value", start);
    }
    return start + word.length;
  }
  const whole = first === 0x2d ? start + 1 : start;
  let at = bytes[whole] === 0x30 ? whole + 1 : scanDigits(bytes, whole, whole === start ? "a value" : "a digit");
  if (bytes[at] === 0x2e) at = scanDigits(bytes, at + 1, "a digit");
  if (bytes[at] === 0x65 || bytes[at] === 0x45) {
    at = scanDigits(bytes, bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1, "a digit");
  }
  return at;
}

function scanDigits(bytes: Uint8Array, start: number, expected: string): number {
  let at = start | 0;
  while (at < bytes.length && (bytes[at] as number) >= 0x30 && (bytes[at] as number) <= 0x39) at++;
  if (at === start) throw new JsonSyntaxError(expected, at);
  return at;
}

function isHex(byte = 0): boolean {
  return (byte >= 0x30 && byte <= 0x39) || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x66);
}

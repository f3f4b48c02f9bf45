import { Buffer } from "node:buffer";
import { MAX_NESTING } from "../limits.ts";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  LOWER_U,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  skipSpace,
} from "./bytes.ts";

/** One valid JSON value, kept as bytes so that no number is rounded and no tree is built. */
export interface JsonText {
  bytes: Buffer;
  /** No key's literal is longer, so a writer need not look ahead for one that cannot fit on a line. */
  longestKey: number;
}

export class JsonSyntaxError extends Error {
  readonly offset: number;

  constructor(expected: string, offset: number) {
    super(`expected ${expected}`);
    this.offset = offset;
  }
}

export class JsonTooDeepError extends Error {
  constructor() {
    super(`it nests deeper than the limit of ${MAX_NESTING} levels`);
  }
}

export interface ScanOptions {
  /** Levels of wrapping that do not count against the nesting limit. */
  envelopeLevels?: number;
  /** Told of each object member at depth 1 and 2 as it ends, which saves a second pass over a large message. */
  onMember?: (depth: number, keyStart: number, valueStart: number, valueEnd: number) => void;
}

/** Checks that the bytes are exactly one JSON value. */
export function scanJson(bytes: Buffer, { envelopeLevels = 0, onMember }: ScanOptions = {}): JsonText {
  const closers: number[] = [];
  const keyStarts = [0, 0, 0];
  const valueStarts = [0, 0, 0];
  const maxDepth = MAX_NESTING + envelopeLevels;
  const start = skipSpace(bytes, 0);
  let at = start;
  let depth = 0;
  let closer = 0;
  let longestKey = 0;

  for (;;) {
    if (closer === CLOSE_OBJECT) {
      if (bytes[at] !== QUOTE) throw new JsonSyntaxError("a key in double quotes", at);
      const keyStart = at;
      at = scanString(bytes, at);
      if (at - keyStart > longestKey) longestKey = at - keyStart;
      if (bytes[at] !== COLON) at = skipSpace(bytes, at);
      if (bytes[at] !== COLON) throw new JsonSyntaxError("a colon", at);
      at++;
      if ((bytes[at] as number) <= SPACE) at = skipSpace(bytes, at);
      if (depth <= 2) {
        keyStarts[depth] = keyStart;
        valueStarts[depth] = at;
      }
    }

    const first = bytes[at];
    if (first === QUOTE) {
      at = scanString(bytes, at);
    } else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
      if (depth === maxDepth) throw new JsonTooDeepError();
      const closes = first === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
      at++;
      if ((bytes[at] as number) <= SPACE) at = skipSpace(bytes, at);
      if (bytes[at] !== closes) {
        closers[depth++] = closer;
        closer = closes;
        continue;
      }
      at++;
    } else {
      at = scanScalar(bytes, at);
    }

    for (;;) {
      if (depth <= 2) {
        if (depth === 0) return finish(bytes, start, at, longestKey);
        if (closer === CLOSE_OBJECT) onMember?.(depth, keyStarts[depth] as number, valueStarts[depth] as number, at);
      }
      if ((bytes[at] as number) <= SPACE) at = skipSpace(bytes, at);
      if (bytes[at] === COMMA) break;
      if (bytes[at] !== closer) throw new JsonSyntaxError(`a comma or ${String.fromCharCode(closer)}`, at);
      at++;
      closer = closers[--depth] as number;
    }
    at++;
    if ((bytes[at] as number) <= SPACE) at = skipSpace(bytes, at);
  }
}

function finish(bytes: Buffer, start: number, end: number, longestKey: number): JsonText {
  const rest = skipSpace(bytes, end);
  if (rest < bytes.length) throw new JsonSyntaxError("the end of the text", rest);
  return { bytes: bytes.subarray(start, end), longestKey };
}

function scanString(bytes: Buffer, start: number): number {
  const length = bytes.length;
  let at = start + 1;
  while (at < length) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) return at + 1;
    if (byte === BACKSLASH) at = scanEscape(bytes, at);
    else if (byte < SPACE) break;
    else at++;
  }
  throw new JsonSyntaxError("a closing quote, or an escape in place of a line break or control character", at);
}

function scanEscape(bytes: Buffer, at: number): number {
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

function scanScalar(bytes: Buffer, start: number): number {
  const first = bytes[start];
  if (first === 0x74) return scanWord(bytes, start, "true");
  if (first === 0x66) return scanWord(bytes, start, "false");
  if (first === 0x6e) return scanWord(bytes, start, "null");
  let at = first === 0x2d ? start + 1 : start;
  if (!isDigit(bytes[at])) throw new JsonSyntaxError("a value", start);
  at = bytes[at] === 0x30 ? at + 1 : scanDigits(bytes, at);
  if (bytes[at] === 0x2e) at = scanDigits(bytes, at + 1);
  if (bytes[at] === 0x65 || bytes[at] === 0x45) {
    at = scanDigits(bytes, bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1);
  }
  return at;
}

function scanWord(bytes: Buffer, start: number, word: string): number {
  for (let index = 1; index < word.length; index++) {
    if (bytes[start + index] !== word.charCodeAt(index)) throw new JsonSyntaxError("a value", start);
  }
  return start + word.length;
}

function scanDigits(bytes: Buffer, start: number): number {
  let at = start;
  while (isDigit(bytes[at])) at++;
  if (at === start) throw new JsonSyntaxError("a digit", at);
  return at;
}

function isDigit(byte = 0): boolean {
  return byte >= 0x30 && byte <= 0x39;
}

function isHex(byte = 0): boolean {
  return isDigit(byte) || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x66);
}

/** The JSON text of a value that we built ourselves. */
export function jsonTextOf(value: unknown): JsonText {
  return scanJson(Buffer.from(JSON.stringify(value)), { envelopeLevels: MAX_NESTING });
}

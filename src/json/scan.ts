import { Buffer } from "node:buffer";
import { MAX_NESTING } from "../limits.ts";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  DOLLAR,
  isSpace,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  skipSpace,
} from "./bytes.ts";
import { LONG_VALUE_BYTES, rememberEnd } from "./long-values.ts";
import { JsonSyntaxError, scanRestOfString, scanScalar } from "./tokens.ts";

export { JsonSyntaxError };

const SHORT_STRING_BYTES = 48;

/** One valid JSON value, kept as bytes so that no number is rounded and no tree is built. */
export interface JsonText {
  bytes: Buffer;
  /** No key's literal is longer, so a writer need not look ahead for one that cannot fit on a line. */
  longestKey: number;
  /**
   * No white space is between its tokens, and no key looks like a marker, so a writer only has to add line breaks.
   * Of an envelope, this holds for what it wraps.
   */
  isPlain?: boolean;
}

export class JsonTooDeepError extends Error {
  constructor() {
    super(`it nests deeper than the limit of ${MAX_NESTING} levels`);
  }
}

export interface ScanOptions {
  /** Levels of wrapping that do not count against the nesting limit. */
  envelopeLevels?: number;
  maxDepth?: number;
  /** Told of each object member at depth 1 and 2 as it ends, which saves a second pass over a large message. */
  onMember?: (depth: number, keyStart: number, valueStart: number, valueEnd: number) => void;
}

/** Checks that the bytes are exactly one JSON value. */
export function scanJson(source: Buffer, options: ScanOptions = {}): JsonText {
  const { envelopeLevels = 0, maxDepth = MAX_NESTING + envelopeLevels, onMember } = options;
  const bytes = new Uint8Array(source.buffer, source.byteOffset, source.length);
  const words = new DataView(source.buffer, source.byteOffset, source.length);
  const length = bytes.length;
  const keyStarts = [0, 0, 0];
  const valueStarts = [0, 0, 0];
  const closers = new Uint8Array(Math.min(maxDepth, length));
  const start = skipSpace(bytes, 0);
  let at = start | 0;
  /** Where the content of the last object or array to open starts. Only there may it close with a value still owed. */
  let openedAt = -1;
  let depth = 0;
  let closer = 0;
  let longestKey = 0;
  let isPlain = true;
  let expectsKey = false;
  let expectsValue = true;

  while (at < length && (depth > 0 || expectsValue)) {
    const byte = bytes[at] as number;
    const first = at++;
    if (byte === QUOTE && expectsValue) {
      // Most strings are short and plain, and a call for each would cost more than reading it here.
      let next = 0;
      for (const near = Math.min(at + SHORT_STRING_BYTES, length); at < near; at++) {
        next = bytes[at] as number;
        if (next === QUOTE || next === BACKSLASH || next < SPACE) break;
      }
      at = next === QUOTE ? at + 1 : scanRestOfString(bytes, words, at) | 0;
      if (expectsKey) {
        if (at - first > longestKey) longestKey = at - first;
        const initial = bytes[first + 1] as number;
        if ((initial === DOLLAR || initial === BACKSLASH) && mayBeMarker(bytes, first + 1)) isPlain = false;
        if (bytes[at] !== COLON) {
          at = skipSpace(bytes, at) | 0;
          if (bytes[at] !== COLON) throw new JsonSyntaxError("a colon", at);
          if (depth > envelopeLevels) isPlain = false;
        }
        at++;
        if (depth <= 2) {
          keyStarts[depth] = first;
          valueStarts[depth] = skipSpace(bytes, at);
        }
        expectsKey = false;
        continue;
      }
      if (at - first >= LONG_VALUE_BYTES) rememberEnd(source, first, at);
    } else if (byte === COMMA && !expectsValue) {
      expectsKey = closer === CLOSE_OBJECT;
      expectsValue = true;
      continue;
    } else if (byte === closer && depth > 0 && (!expectsValue || first === openedAt)) {
      closer = closers[--depth] as number;
      expectsKey = false;
    } else if (byte <= SPACE && isSpace(byte)) {
      at = skipSpace(bytes, at) | 0;
      if (openedAt === first) openedAt = at;
      if (depth > envelopeLevels) isPlain = false;
      continue;
    } else if (expectsKey || !expectsValue) {
      at = first;
      break;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (depth === maxDepth) throw new JsonTooDeepError();
      closers[depth++] = closer;
      expectsKey = byte === OPEN_OBJECT;
      closer = expectsKey ? CLOSE_OBJECT : CLOSE_ARRAY;
      openedAt = at;
      continue;
    } else {
      at = scanScalar(bytes, first) | 0;
    }
    expectsValue = false;
    if (depth <= 2 && closer === CLOSE_OBJECT) {
      const valueStart = valueStarts[depth] as number;
      if (at - valueStart >= LONG_VALUE_BYTES) rememberEnd(source, valueStart, at);
      onMember?.(depth, keyStarts[depth] as number, valueStart, at);
    }
  }

  if (expectsValue) throw new JsonSyntaxError(expectsKey ? "a key in double quotes" : "a value", at);
  if (depth > 0) throw new JsonSyntaxError(`a comma or ${String.fromCharCode(closer)}`, at);
  const rest = skipSpace(bytes, at);
  if (rest < bytes.length) throw new JsonSyntaxError("the end of the text", rest);
  return { bytes: source.subarray(start, at), longestKey, isPlain };
}

/** Whether a key that starts with a dollar sign or an escape could be `$chunks` or `$json`, unlike `$ref` or `\u65e5`. */
function mayBeMarker(bytes: Uint8Array, at: number): boolean {
  if (bytes[at] === BACKSLASH) return bytes[at + 4] === 0x32 && bytes[at + 5] === 0x34;
  const next = bytes[at + 1];
  return next === DOLLAR || next === BACKSLASH || next === 0x63 || next === 0x6a;
}

/** The JSON text of a value that we built ourselves. */
export function jsonTextOf(value: unknown): JsonText {
  return scanJson(Buffer.from(JSON.stringify(value)), { maxDepth: MAX_NESTING * 100 });
}

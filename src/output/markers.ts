import type { Buffer } from "node:buffer";
import { BACKSLASH, DOLLAR } from "../json/bytes.ts";
import { isKey, parseSpan } from "../json/navigate.ts";

const MARKER_KEY = /^\$+(?:chunks|json)$/;

/** Whether this string is a key that would read as one of our markers, and so needs one more `$`. */
export function isMarkerKey(bytes: Buffer, start: number, end: number): boolean {
  const first = bytes[start + 1];
  if (first !== DOLLAR && first !== BACKSLASH) return false;
  return isKey(bytes, end) && MARKER_KEY.test(parseSpan(bytes, { start, end }) as string);
}

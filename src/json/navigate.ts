// Finds its way around bytes that are known to be valid JSON, so it checks nothing.
import type { Buffer } from "node:buffer";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  skipSpace,
} from "./bytes.ts";
import { knownEnd } from "./long-values.ts";

export interface Span {
  start: number;
  end: number;
}

/** A native search beats a loop only over some distance. */
const NEAR = 48;

export function stringEnd(bytes: Buffer, start: number): number {
  let at = start + 1;
  for (;;) {
    for (const near = at + NEAR; at < near; ) {
      const byte = bytes[at];
      if (byte === QUOTE) return at + 1;
      at += byte === BACKSLASH ? 2 : 1;
    }
    const known = at - start < NEAR * 2 ? knownEnd(bytes, start) : 0;
    if (known > 0) return known;
    const quote = bytes.indexOf(QUOTE, at);
    if (!isEscaped(bytes, quote, at)) return quote + 1;
    at = quote + 1;
  }
}

/** Whether a backslash escapes the byte at `at`. No escape straddles `floor`. */
export function isEscaped(bytes: Buffer, at: number, floor: number): boolean {
  let first = at;
  while (first > floor && bytes[first - 1] === BACKSLASH) first--;
  return (at - first) % 2 === 1;
}

/** The end of the string, number, word or punctuation mark that starts here. */
export function tokenEnd(bytes: Buffer, start: number): number {
  const first = bytes[start] as number;
  if (first === QUOTE) return stringEnd(bytes, start);
  let at = start + 1;
  if (isPunctuation(first)) return at;
  while (at < bytes.length && (bytes[at] as number) > SPACE && !isPunctuation(bytes[at] as number)) at++;
  return at;
}

function isPunctuation(byte: number): boolean {
  // Brackets differ from braces by one bit.
  const brace = byte | 0x20;
  return byte === COMMA || byte === COLON || brace === OPEN_OBJECT || brace === CLOSE_OBJECT;
}

export function valueEnd(bytes: Buffer, start: number): number {
  if (bytes[start] !== OPEN_OBJECT && bytes[start] !== OPEN_ARRAY) return tokenEnd(bytes, start);
  const known = knownEnd(bytes, start);
  if (known > 0) return known;
  let depth = 0;
  for (let at = start; ; ) {
    const byte = bytes[at];
    at = byte === QUOTE ? stringEnd(bytes, at) : at + 1;
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
    else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --depth === 0) return at;
  }
}

/** Given the end of a key, an element or an opening bracket: where the next thing starts. */
export function nextItem(bytes: Buffer, after: number): number {
  const at = skipSpace(bytes, after);
  return bytes[at] === COMMA || bytes[at] === COLON ? skipSpace(bytes, at + 1) : at;
}

export function isKey(bytes: Buffer, stringEndsAt: number): boolean {
  return bytes[skipSpace(bytes, stringEndsAt)] === COLON;
}

export function* memberSpans(bytes: Buffer, start: number): Generator<{ key: Span; value: Span }> {
  if (bytes[start] !== OPEN_OBJECT) return;
  for (let at = nextItem(bytes, start + 1); bytes[at] !== CLOSE_OBJECT; ) {
    const key = { start: at, end: stringEnd(bytes, at) };
    const valueStart = nextItem(bytes, key.end);
    const value = { start: valueStart, end: valueEnd(bytes, valueStart) };
    yield { key, value };
    at = nextItem(bytes, value.end);
  }
}

/** An object's members; empty for anything else. Of a repeated key the last counts, as in `JSON.parse`. */
export function members(bytes: Buffer, start: number | undefined): Map<string, Span> {
  const found = new Map<string, Span>();
  if (start === undefined) return found;
  for (const { key, value } of memberSpans(bytes, start)) found.set(parseSpan(bytes, key) as string, value);
  return found;
}

/** An array's elements; none for anything else. */
export function* elements(bytes: Buffer, start: number | undefined): Generator<Span> {
  if (start === undefined || bytes[start] !== OPEN_ARRAY) return;
  for (let at = nextItem(bytes, start + 1); bytes[at] !== CLOSE_ARRAY; ) {
    const end = valueEnd(bytes, at);
    yield { start: at, end };
    at = nextItem(bytes, end);
  }
}

export function parseSpan(bytes: Buffer, span: Span | undefined): unknown {
  return span && JSON.parse(bytes.toString("utf8", span.start, span.end));
}

export function slice(bytes: Buffer, span: Span): Buffer {
  return bytes.subarray(span.start, span.end);
}

import type { Buffer } from "node:buffer";
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  NEWLINE,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  skipSpace,
} from "../json/bytes.ts";
import { isEscaped, isKey, stringEnd, tokenEnd, valueEnd } from "../json/navigate.ts";
import type { JsonText } from "../json/scan.ts";
import { cutPoint, quote } from "../json/strings.ts";
import { NO_BUDGET } from "./budget.ts";
import { JsonLines } from "./json-lines.ts";
import { isMarkerKey } from "./markers.ts";

const CUT_SEARCH_BYTES = 160;

export interface JsonLayout {
  maxLine: number;
  pretty: boolean;
}

/** One JSON document with no line over the budget. What cannot fit becomes `$chunks` or `$json`. */
export function formatJson(json: JsonText, layout: JsonLayout): Generator<Buffer> {
  return new Reflow(json, layout).chunks();
}

class Reflow {
  private readonly bytes: Buffer;
  private readonly maxLine: number;
  private readonly pretty: boolean;
  private readonly isPlain: boolean;
  private readonly lines: JsonLines;
  /** Where the objects start that have a key too long for a line. */
  private readonly unprintable: Set<number> | undefined;
  private at = 0;
  private depth = 0;

  constructor({ bytes, longestKey, isPlain = false }: JsonText, { maxLine, pretty }: JsonLayout) {
    this.bytes = bytes;
    this.maxLine = maxLine;
    this.pretty = pretty;
    this.isPlain = isPlain;
    this.lines = new JsonLines(maxLine);
    this.unprintable = longestKey >= maxLine ? objectsWithLongKeys(bytes, maxLine) : undefined;
  }

  *chunks(): Generator<Buffer> {
    const { bytes, lines } = this;
    while (this.at < bytes.length) {
      const overlongEnd = this.copyTokens();
      if (overlongEnd > 0) {
        const value = bytes.subarray(this.at, overlongEnd);
        yield* value[0] === QUOTE ? this.string(value) : this.asJsonText(value);
        this.at = overlongEnd;
      }
      if (lines.batch.full) yield* lines.batch.drain();
    }
    lines.batch.byte(NEWLINE);
    yield* lines.batch.drain();
  }

  /** Copies tokens until the batch is full. It stops early at a value that cannot fit, and returns that value's end. */
  private copyTokens(): number {
    const { bytes, lines } = this;
    while (this.at < bytes.length && !lines.batch.full) {
      const start = skipSpace(bytes, this.at);
      const first = bytes[start] as number;
      this.at = start;
      if (first === OPEN_OBJECT && this.unprintable?.has(start)) return valueEnd(bytes, start);
      let end = tokenEnd(bytes, start);
      if (end - start > this.maxLine) return end;
      if (first === QUOTE && this.maxLine !== NO_BUDGET && isMarkerKey(bytes, start, end)) {
        lines.string('"$', bytes, start + 1, end - 1);
      } else if (this.pretty) {
        end = this.indentToken(first, start, end);
      } else {
        const room = end - start > lines.room ? this.maxLine : lines.room;
        const limit = Math.min(start + room, bytes.length);
        if (!this.unprintable)
          end = (this.isPlain && plainRunEnd(bytes, end, limit)) || packedRunEnd(bytes, end, limit);
        lines.copy(bytes, start, end);
      }
      this.at = end;
    }
    return 0;
  }

  private indentToken(first: number, start: number, end: number): number {
    const { bytes, lines } = this;
    const opens = first === OPEN_OBJECT || first === OPEN_ARRAY;
    const next = opens ? skipSpace(bytes, end) : end;
    if (opens && (bytes[next] === CLOSE_OBJECT || bytes[next] === CLOSE_ARRAY)) {
      lines.ascii(first === OPEN_OBJECT ? "{}" : "[]");
      return next + 1;
    }
    if (first === CLOSE_OBJECT || first === CLOSE_ARRAY) lines.breakLine(lines.indentFor(--this.depth));
    lines.copy(bytes, start, end);
    if (opens) this.depth++;
    if (opens || first === COMMA) lines.breakLine(lines.indentFor(this.depth));
    if (first === COLON) lines.space();
    return end;
  }

  private *string(literal: Buffer): Generator<Buffer> {
    const { lines } = this;
    if (literal.length <= this.maxLine) return lines.copy(literal, 0, literal.length);
    const indent = this.pretty ? lines.indentFor(this.depth + 1) : 0;
    const room = this.maxLine - indent - '"",'.length;
    lines.ascii('{"$chunks":[');
    for (let at = 1, end = literal.length - 1; at < end; ) {
      const cut = cutPoint(literal, at, end, room);
      lines.breakLine(indent);
      lines.string('"', literal, at, cut);
      if (cut < end) lines.ascii(",");
      if (lines.batch.full) yield* lines.batch.drain();
      at = cut;
    }
    if (this.pretty) lines.breakLine(lines.indentFor(this.depth));
    lines.ascii("]}");
  }

  private *asJsonText(value: Buffer): Generator<Buffer> {
    this.lines.ascii('{"$json":');
    yield* this.string(quote(value));
    this.lines.ascii("}");
  }
}

/**
 * Where plain JSON can be cut just before `limit`, found without reading up to there; 0 if no place shows itself.
 * A quote that is not escaped and has no punctuation after it can only open a string.
 */
function plainRunEnd(bytes: Buffer, start: number, limit: number): number {
  if (limit === bytes.length) return limit;
  for (
    let at = Math.min(limit, bytes.length - 2), floor = Math.max(start, limit - CUT_SEARCH_BYTES);
    at > floor;
    at--
  ) {
    if (bytes[at] !== QUOTE || bytes[at - 1] === COLON || isEscaped(bytes, at, start)) continue;
    const next = bytes[at + 1];
    if (next !== COMMA && next !== COLON && next !== CLOSE_OBJECT && next !== CLOSE_ARRAY) return at;
  }
  return 0;
}

/** The end of the tokens from `start` that need no change and end by `limit`, so that they can be copied at once. */
function packedRunEnd(bytes: Buffer, start: number, limit: number): number {
  let boundary = start;
  for (let at = start; at < limit; ) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      const end = stringEnd(bytes, at);
      if (end > limit || isMarkerKey(bytes, at, end)) return at;
      at = end;
      boundary = at;
    } else if (byte <= SPACE) {
      return at;
    } else {
      at++;
      if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) boundary = at;
    }
  }
  return boundary;
}

function objectsWithLongKeys(bytes: Buffer, maxLine: number): Set<number> {
  const found = new Set<number>();
  const open: number[] = [];
  for (let at = 0; at < bytes.length; ) {
    const byte = bytes[at];
    const end = byte === QUOTE ? stringEnd(bytes, at) : at + 1;
    if (byte === OPEN_OBJECT) open.push(at);
    else if (byte === CLOSE_OBJECT) open.pop();
    else if (end - at >= maxLine && isKey(bytes, end) && (end - at > maxLine || isMarkerKey(bytes, at, end))) {
      found.add(open.at(-1) as number);
    }
    at = end;
  }
  return found;
}

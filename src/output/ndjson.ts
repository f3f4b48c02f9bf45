import { Buffer } from "node:buffer";
import { CLOSE_ARRAY, CLOSE_OBJECT, OPEN_ARRAY, OPEN_OBJECT, QUOTE, SPACE } from "../json/bytes.ts";
import { memberSpans, nextItem, type Span, stringEnd, valueEnd } from "../json/navigate.ts";
import type { JsonText } from "../json/scan.ts";
import { cutPoint, quote } from "../json/strings.ts";
import type { JsonObject } from "../json/values.ts";
import { Batch } from "./batch.ts";
import { type BlockText, blockTexts } from "./blocks.ts";
import { NO_BUDGET } from "./budget.ts";
import { isMarkerKey } from "./markers.ts";

export interface EventLayout {
  maxLine: number;
  /** The JSON of the id that each event of a batch carries. */
  id?: string;
  /** A top-level key whose array comes one element a line even when it would fit on one. */
  spread?: string;
}

/** A path must leave room for one more step, to `$json`, and then for a few characters of text. */
const SMALLEST_ROOM = ',"$json"'.length + 16;
const LONGEST_INDEX = ",999999999".length;
const BEFORE_PATH = '"type":"value","path":[';
const AFTER_PATH = '],"value":';

/** An event other than a part of the result. A message too long for a line continues in further events. */
export function formatEvent(fields: JsonObject, message: string | undefined, { maxLine, id }: EventLayout): Buffer {
  const head = `${opening(id)}${JSON.stringify(fields).slice(1, -1)}`;
  if (message === undefined) return Buffer.from(`${head}}\n`);
  const literal = Buffer.from(JSON.stringify(message));
  const room = maxLine - Buffer.byteLength(`${head},"message":"","more":true}`);
  const end = literal.length - 1;
  let lines = "";
  let at = 1;
  do {
    const cut = cutPoint(literal, at, end, room);
    lines += `${head},"message":"${literal.toString("utf8", at, cut)}"${cut < end ? ',"more":true' : ""}}\n`;
    at = cut;
  } while (at < end);
  return Buffer.from(lines);
}

/** The `value` and `text` events that rebuild a result, then its `end`. */
export function formatResultEvents(json: JsonText, isError: boolean, layout: EventLayout): Generator<Buffer> {
  return new ResultEvents(json, layout).chunks(isError);
}

function opening(id: string | undefined): string {
  return id === undefined ? "{" : `{"id":${id},`;
}

/** Paths and prefixes are Latin-1 strings of UTF-8 bytes, so that their length is their size. */
class ResultEvents {
  private readonly batch = new Batch();
  private readonly bytes: Buffer;
  private readonly longestKey: number;
  private readonly maxLine: number;
  private readonly mayHaveMarkers: boolean;
  private readonly opening: string;
  private readonly texts: Map<number, BlockText>;
  private readonly spreadPaths: string[];
  /** What `measure` found in the value it last measured: spans to leave out or to change, in order. */
  private edits: Span[] = [];

  constructor({ bytes, longestKey, isPlain }: JsonText, { maxLine, id, spread }: EventLayout) {
    this.bytes = bytes;
    this.longestKey = longestKey;
    this.maxLine = maxLine;
    this.mayHaveMarkers = maxLine !== NO_BUDGET && !isPlain;
    this.opening = Buffer.from(opening(id)).toString("latin1");
    this.texts = blockTexts(bytes);
    this.spreadPaths = spread === undefined ? [] : ["", JSON.stringify(spread)];
  }

  *chunks(isError: boolean): Generator<Buffer> {
    yield* this.value(0, "");
    this.batch.ascii(`${this.opening}"type":"end","isError":${isError}}\n`);
    yield* this.batch.drain();
  }

  /** Returns where the value ends. */
  private *value(start: number, path: string): Generator<Buffer, number> {
    const { bytes } = this;
    const room = this.roomAt(path);
    let end = this.spreadPaths.includes(path) ? 0 : this.measure(start, room);
    if (end > 0) {
      for (const { index, literal } of this.writeMeasured(start, end, path)) {
        yield* this.text(bytes, literal, `"content",${index},"text"`);
      }
      return end;
    }
    if (bytes[start] === OPEN_ARRAY && room - LONGEST_INDEX >= SMALLEST_ROOM) return yield* this.array(start, path);
    if (bytes[start] === OPEN_OBJECT && this.keysFit(start, room)) return yield* this.object(start, path);
    end = valueEnd(bytes, start);
    if (bytes[start] === QUOTE) {
      this.set(path, '""');
      yield* this.text(bytes, { start, end }, path);
    } else {
      const literal = quote(bytes.subarray(start, end));
      this.set(path, '{"$json":""}');
      yield* this.text(literal, { start: 0, end: literal.length }, step(path, '"$json"'));
    }
    return end;
  }

  private *array(start: number, path: string): Generator<Buffer, number> {
    const { bytes, batch } = this;
    this.set(path, "[]");
    const head = Buffer.from(`${this.opening}${BEFORE_PATH}${step(path, "")}`, "latin1");
    const room = this.roomAt(step(path, ""));
    let at = nextItem(bytes, start + 1);
    for (let index = 0; bytes[at] !== CLOSE_ARRAY; index++) {
      const position = String(index);
      // Most elements fit and hold no block's text, and a generator and a path for each would cost more than writing it.
      let end = this.measure(at, room - position.length);
      if (end > 0 && this.edits.length === 0) {
        batch.copy(head, 0, head.length);
        batch.ascii(position);
        batch.ascii(AFTER_PATH);
        batch.copy(bytes, at, end);
        batch.ascii("}\n");
      } else end = yield* this.value(at, step(path, position));
      if (batch.full) yield* batch.drain();
      at = nextItem(bytes, end);
    }
    return at + 1;
  }

  private *object(start: number, path: string): Generator<Buffer, number> {
    const { bytes, batch } = this;
    this.set(path, "{}");
    let at = nextItem(bytes, start + 1);
    while (bytes[at] !== CLOSE_OBJECT) {
      const keyEnd = stringEnd(bytes, at);
      const key = `${this.needsEscape(at, keyEnd) ? '"$' : '"'}${bytes.toString("latin1", at + 1, keyEnd)}`;
      const end = yield* this.value(nextItem(bytes, keyEnd), step(path, key));
      if (batch.full) yield* batch.drain();
      at = nextItem(bytes, end);
    }
    return at + 1;
  }

  private *text(source: Buffer, literal: Span, path: string): Generator<Buffer> {
    const { batch } = this;
    const head = Buffer.from(`${this.opening}"type":"text","path":[${path}],"text":"`, "latin1");
    const room = this.maxLine - head.length - '"}'.length;
    const end = literal.end - 1;
    let at = literal.start + 1;
    do {
      const cut = cutPoint(source, at, end, room);
      batch.copy(head, 0, head.length);
      batch.copy(source, at, cut);
      batch.ascii('"}\n');
      if (batch.full) yield* batch.drain();
      at = cut;
    } while (at < end);
  }

  /** Where the value ends if it fits in `room` bytes, else 0. A block's text counts as empty, since it follows. */
  private measure(start: number, room: number): number {
    const { bytes } = this;
    if (this.edits.length > 0) this.edits = [];
    const first = bytes[start];
    if (first !== OPEN_OBJECT && first !== OPEN_ARRAY && first !== QUOTE) {
      const end = valueEnd(bytes, start);
      return end - start <= room ? end : 0;
    }
    let limit = start + room;
    let depth = 0;
    let at = start;
    do {
      const byte = bytes[at] as number;
      let end = at + 1;
      if (byte === QUOTE) {
        const text = this.texts.size > 0 ? this.texts.get(at) : undefined;
        end = text ? text.literal.end : stringEnd(bytes, at);
        if (text || this.needsEscape(at, end)) {
          this.edits.push({ start: at, end });
          limit += text ? end - at - '""'.length : -1;
        }
      } else if (byte <= SPACE) {
        this.edits.push({ start: at, end });
        limit++;
      } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) depth--;
      at = end;
    } while (depth > 0 && at <= limit);
    return at <= limit ? at : 0;
  }

  /** Returns the blocks' texts that it left empty. */
  private writeMeasured(start: number, end: number, path: string): BlockText[] {
    const { bytes, batch } = this;
    const emptied: BlockText[] = [];
    this.beginValue(path);
    let at = start;
    for (const edit of this.edits) {
      batch.copy(bytes, at, edit.start);
      const text = this.texts.get(edit.start);
      if (text) emptied.push(text);
      if (bytes[edit.start] === QUOTE) batch.ascii(text ? '""' : '"$');
      at = text ? edit.end : edit.start + 1;
    }
    batch.copy(bytes, at, end);
    batch.ascii("}\n");
    return emptied;
  }

  private set(path: string, value: string): void {
    this.beginValue(path);
    this.batch.ascii(`${value}}\n`);
  }

  private beginValue(path: string): void {
    const { batch } = this;
    batch.ascii(this.opening);
    batch.ascii(BEFORE_PATH);
    batch.ascii(path);
    batch.ascii(AFTER_PATH);
  }

  private roomAt(path: string): number {
    return this.maxLine - this.opening.length - BEFORE_PATH.length - path.length - AFTER_PATH.length - "}".length;
  }

  private keysFit(start: number, room: number): boolean {
    const longest = room - SMALLEST_ROOM - ",$".length;
    if (this.longestKey <= longest) return true;
    for (const { key } of memberSpans(this.bytes, start)) if (key.end - key.start > longest) return false;
    return true;
  }

  private needsEscape(start: number, end: number): boolean {
    return this.mayHaveMarkers && isMarkerKey(this.bytes, start, end);
  }
}

function step(path: string, next: string): string {
  return path === "" ? next : `${path},${next}`;
}

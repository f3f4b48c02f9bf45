import { Buffer, isUtf8 } from "node:buffer";
import { OPEN_ARRAY } from "../../json/bytes.ts";
import { elements, parseSpan, type Span, slice, stringEnd } from "../../json/navigate.ts";
import { type JsonText, scanJson } from "../../json/scan.ts";
import { parseKeepingDigits } from "../../json/values.ts";

/** A result, still as bytes, and where its members are within them. */
export interface Reply {
  json: JsonText;
  fields: Map<string, Span>;
}

/** A JSON-RPC message, of which only the parts that are asked for get parsed. */
export interface Envelope {
  has(member: string): boolean;
  parse(member: string): unknown;
  reply(): Reply;
}

/** The messages in one line, body or event: one, or several in a batch. Throws if it is not JSON. */
export function readEnvelopes(received: Buffer): Envelope[] {
  // Like any text decoder, this puts U+FFFD in place of bytes that are no UTF-8.
  const bytes = isUtf8(received) ? received : Buffer.from(received.toString());
  const top = new Map<string, Span>();
  let inner: [keyStart: number, start: number, end: number][] = [];
  let resultMembers = inner;
  const keyAt = (start: number): string => parseSpan(bytes, { start, end: stringEnd(bytes, start) }) as string;
  const json = scanJson(bytes, {
    envelopeLevels: 1,
    onMember(depth, keyStart, start, end) {
      if (depth === 2) {
        inner.push([keyStart, start, end]);
        return;
      }
      const key = keyAt(keyStart);
      top.set(key, { start, end });
      if (key === "result") resultMembers = inner;
      inner = [];
    },
  });
  if (json.bytes[0] === OPEN_ARRAY) {
    const messages = [...elements(json.bytes, 0)].filter(({ start }) => json.bytes[start] !== OPEN_ARRAY);
    return messages.flatMap((span) => readEnvelopes(slice(json.bytes, span)));
  }
  const reply = (): Reply => {
    const result = top.get("result") as Span;
    const fields = new Map<string, Span>();
    for (const [keyStart, start, end] of resultMembers) {
      fields.set(keyAt(keyStart), { start: start - result.start, end: end - result.start });
    }
    return { json: { ...json, bytes: slice(bytes, result) }, fields };
  };
  const parse = (member: string): unknown => {
    const span = top.get(member);
    const isPassedOn = member === "error" || member === "params";
    return span && isPassedOn
      ? parseKeepingDigits(bytes.toString("utf8", span.start, span.end))
      : parseSpan(bytes, span);
  };
  return [{ has: (member) => top.has(member), parse, reply }];
}

export function fieldOf({ json, fields }: Reply, name: string): unknown {
  return parseSpan(json.bytes, fields.get(name));
}

import type { Buffer } from "node:buffer";
import { messageOf } from "../../failure.ts";
import { JsonSyntaxError } from "../../json/scan.ts";
import { readingError, WireError } from "./wire-error.ts";

const HEAD_BYTES = 4096;
const EDGE_BYTES = 64;

/**
 * Where an answer seems to start in bytes that are not JSON, and its id if that shows. Noise is skipped,
 * but a broken answer must fail its call, which would otherwise wait for nothing.
 */
export function answerWithin(bytes: Buffer): { start: number; id: string | undefined } | undefined {
  const start = bytes.toString("latin1", 0, HEAD_BYTES).search(/\{\s*"(?:jsonrpc|result|error|id)"/);
  if (start < 0) return undefined;
  const head = bytes.toString("latin1", start, start + EDGE_BYTES);
  const tail = bytes.toString("latin1", Math.max(start, bytes.length - EDGE_BYTES));
  const isAnswer = /"(?:result|error)"\s*:\s*\{/.test(head) && !/^\{[^{]*"method"/.test(head);
  if (!isAnswer || (start > 0 && !(head + tail).includes('"jsonrpc"'))) return undefined;
  const named = head.match(/^\{[^{]*"id"\s*:\s*(\d+)\s*,/) ?? tail.match(/"id"\s*:\s*(\d+)[^{}]*\}\s*$/);
  return { start, id: named?.[1] };
}

export function unreadableError(error: unknown): WireError {
  if (!(error instanceof JsonSyntaxError)) return readingError(error);
  return new WireError(
    "bad_reply",
    `sent a reply that is not valid JSON (${messageOf(error)} at byte ${error.offset})`,
  );
}

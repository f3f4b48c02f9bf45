import { Buffer, isUtf8 } from "node:buffer";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { GATEWAY_KEYS } from "../../client/events.ts";
import { type FailureCode, messageOf } from "../../failure.ts";
import { OPEN_OBJECT } from "../../json/bytes.ts";
import { members, parseSpan, slice } from "../../json/navigate.ts";
import { scanJson } from "../../json/scan.ts";
import { type JsonObject, parseKeepingDigits } from "../../json/values.ts";

/** One JSON-RPC message, in pieces so that a large result is never copied. It holds no line break. */
export type Outgoing = Buffer[];

export interface Incoming {
  /** As JSON text, so that it goes back with its digits. A notification has none. */
  id: string | undefined;
  /** A response has none. */
  method: string | undefined;
  /** Without `arguments`, which stay bytes. */
  params: JsonObject;
  args: Buffer | undefined;
  /** The answer to a question, with all its digits. */
  input?: unknown;
}

export type Request = Incoming & { id: string; method: string };

/** An error as a caller gets it. The SDK sends the `code`, `message` and `data` of what a handler throws. */
export class RpcError extends Error {
  readonly code: number;
  readonly failure: FailureCode;
  readonly data: JsonObject;

  constructor(code: number, failure: FailureCode, message: string) {
    super(message);
    this.code = code;
    this.failure = failure;
    this.data = { [GATEWAY_KEYS.failure]: failure };
  }
}

const SERVER_ERROR = -32000;
const CLOSING_BRACE = Buffer.from("}");

/** For a request that is turned away before any tool can see it. */
export function refusal(message: string): RpcError {
  return new RpcError(SERVER_ERROR, "unreachable", message);
}

export function invalidRequest(problem: string): RpcError {
  return new RpcError(ErrorCode.InvalidRequest, "usage", `Invalid request: ${problem}.`);
}

/** Reads one message, or says why it cannot be read. */
export function readMessage(received: Buffer): Incoming | RpcError {
  let bytes: Buffer;
  try {
    if (!isUtf8(received)) throw new Error("it is not UTF-8 text");
    bytes = scanJson(received, { envelopeLevels: 2 }).bytes;
  } catch (error) {
    return new RpcError(ErrorCode.ParseError, "usage", `The message cannot be read as JSON: ${messageOf(error)}.`);
  }
  if (bytes[0] !== OPEN_OBJECT) return invalidRequest("send one JSON object, not a batch");
  const fields = members(bytes, 0);
  const [idSpan, paramsSpan] = [fields.get("id"), fields.get("params")];
  const id = idSpan && slice(bytes, idSpan).toString();
  const method = parseSpan(bytes, fields.get("method"));
  if (parseSpan(bytes, fields.get("jsonrpc")) !== "2.0") return invalidRequest('"jsonrpc" must be "2.0"');
  if (fields.has("result") || fields.has("error")) return { id, method: undefined, params: {}, args: undefined };
  if (typeof method !== "string") return invalidRequest('"method" must be a string');
  if (id !== undefined && !/^["\d-]/.test(id)) return invalidRequest('"id" must be a string or a number');
  const params = members(bytes, paramsSpan?.start);
  const args = params.get("arguments");
  params.delete("arguments");
  const parsed = Object.fromEntries([...params].map(([key, span]) => [key, parseSpan(bytes, span)]));
  const answer = members(bytes, params.get("_meta")?.start).get(GATEWAY_KEYS.input);
  const input = answer && parseKeepingDigits(slice(bytes, answer).toString());
  return { id, method, params: parsed, args: args && slice(bytes, args), input };
}

export function isRequest(message: Incoming): message is Request {
  return message.id !== undefined && message.method !== undefined;
}

export function resultReply(id: string, result: Buffer): Outgoing {
  return [Buffer.from(`{"jsonrpc":"2.0","id":${id},"result":`), result, CLOSING_BRACE];
}

export function errorReply(
  id: string | undefined,
  { code, message, data }: { code: number; message: string; data?: unknown },
): Outgoing {
  return [Buffer.from(`{"jsonrpc":"2.0","id":${id ?? null},"error":${JSON.stringify({ code, message, data })}}`)];
}

const JOINED_BYTES = 64 * 1024;

export function sizeOf(pieces: Buffer[]): number {
  return pieces.reduce((size, piece) => size + piece.length, 0);
}

/** Small pieces become one, which saves writes. Large ones stay apart, which saves a copy. */
export function forWriting(pieces: Buffer[]): Buffer[] {
  return pieces.length > 1 && sizeOf(pieces) <= JOINED_BYTES ? [Buffer.concat(pieces)] : pieces;
}

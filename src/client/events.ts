import { Failure } from "../failure.ts";
import type { JsonText } from "../json/scan.ts";
import type { Tool } from "../manifest/types.ts";

export type LiveEvent =
  | { type: "progress"; progress: number; total?: number; message?: string }
  | { type: "log"; level: string; message: string }
  /** Our own remarks, for stderr. */
  | { type: "warning"; message: string }
  | { type: "debug"; message: string };

export interface ResultEvent {
  type: "result";
  json: JsonText;
  isError: boolean;
}

/** A call yields live events and then one result, or else throws a Failure. */
export type CallEvent = LiveEvent | ResultEvent;

export interface CallRequest {
  /** The text of a JSON object on one line. It goes on the wire as it is, so its numbers stay exact. */
  args: string;
  /** Answers to the server's questions, from `--input`. */
  input?: unknown;
  timeoutMs?: number;
  debug?: boolean;
}

/** A way to reach one server: in this process, or through a keeper. */
export interface Caller {
  /** Aborting the signal, or leaving the iteration early, cancels the call. */
  call(tool: Tool, request: CallRequest, signal: AbortSignal): AsyncIterable<CallEvent>;
  close(): Promise<void>;
}

/** The keys under which a gateway and its callers exchange what MCP has no field for. */
export const GATEWAY_KEYS = {
  input: "tmcp/input",
  timeoutMs: "tmcp/timeoutMs",
  /** The caller reads resources and prompts in their own shape, so they need no dressing as a tool's result. */
  verbatim: "tmcp/verbatim",
  failure: "tmcp/failure",
} as const;

/** A failure that a gateway has already classed and worded. */
export class RelayedFailure extends Failure {}

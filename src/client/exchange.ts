import type { Failure } from "../failure.ts";
import { Queue } from "../streams/queue.ts";
import type { CallEvent, CallRequest } from "./events.ts";

/** Marks a message's params with the call they belong to. The SDK's copies keep a symbol, and JSON drops it. */
export const EXCHANGE: unique symbol = Symbol("exchange");

export interface Tagged {
  [EXCHANGE]?: Exchange;
  [key: string]: unknown;
}

/** One call, through all the requests that it takes. */
export class Exchange {
  readonly request: CallRequest;
  readonly events = new Queue<CallEvent>();
  readonly signal: AbortSignal;
  /** Whether anything has gone out that may have reached the tool. */
  sent = false;
  /** A question that came while several calls were running, and that may be this one's. */
  possibleQuestion: Failure | undefined;
  questionsAnswered = 0;
  readonly fieldsAnswered: string[] = [];
  private readonly controller = new AbortController();

  constructor(request: CallRequest) {
    this.request = request;
    this.signal = this.controller.signal;
  }

  cancel(reason: unknown): void {
    this.controller.abort(reason);
  }
}

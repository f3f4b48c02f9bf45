import type { Failure } from "../failure.ts";
import { MAX_TIMER_MS, SILENCE_TIMEOUT_MS } from "../limits.ts";
import { Queue } from "../streams/queue.ts";
import type { CallEvent, CallRequest } from "./events.ts";

/** Marks a message's params with the call they belong to. The SDK's copies keep a symbol, and JSON drops it. */
export const EXCHANGE: unique symbol = Symbol("exchange");

export interface Tagged {
  [EXCHANGE]?: Exchange;
  [key: string]: unknown;
}

export class Silence extends Error {}

/** One call, through all the requests that it takes. */
export class Exchange {
  readonly request: CallRequest;
  readonly events = new Queue<CallEvent>();
  readonly signal: AbortSignal;
  readonly silenceLimitMs: number;
  /** Whether anything has gone out that may have reached the tool. */
  sent = false;
  questionsAnswered = 0;
  readonly fieldsAnswered: string[] = [];
  /** For a moment after a question that may be this call's was refused: what an error of the call then means. */
  refusedQuestion: Failure | undefined;
  private readonly controller = new AbortController();
  private silence: ReturnType<typeof setTimeout> | undefined;

  constructor(request: CallRequest, serverLimitMs: number | undefined) {
    this.silenceLimitMs = request.timeoutMs ?? serverLimitMs ?? SILENCE_TIMEOUT_MS;
    this.request = request;
    this.signal = this.controller.signal;
  }

  /** Waits for `work`, and cancels the call with a Silence if nothing is `heard` for this long. */
  async unlessSilentFor<Value>(ms: number, work: Promise<Value>): Promise<Value> {
    // While our own reader is behind, it is we who are not listening.
    const onSilence = (): void => (this.events.congested ? this.heard() : this.cancel(new Silence()));
    this.silence = setTimeout(onSilence, Math.min(ms, MAX_TIMER_MS));
    try {
      return await work;
    } finally {
      clearTimeout(this.silence);
      this.silence = undefined;
    }
  }

  heard(): void {
    this.silence?.refresh();
  }

  cancel(reason: unknown): void {
    this.controller.abort(reason);
  }
}

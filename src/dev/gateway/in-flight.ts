import type { Failure } from "../../failure.ts";
import type { Audit } from "./audit.ts";
import { type RpcError, refusal } from "./messages.ts";

export interface Limits {
  maxCalls: number;
  maxRequestBytes: number;
}

/** The requests being served, each from its arrival until its reply is out, and the limits on them. */
export class InFlight {
  readonly limits: Limits;
  private readonly audit: Audit;
  private readonly requests = new Set<AbortController>();
  private readonly waitingForIdle: (() => void)[] = [];

  constructor(limits: Limits, audit: Audit) {
    this.limits = limits;
    this.audit = audit;
  }

  get size(): number {
    return this.requests.size;
  }

  /** The refusal, if there is no room for another request. */
  checkLoad(): RpcError | undefined {
    const { maxCalls } = this.limits;
    if (this.size < maxCalls) return undefined;
    return this.refuse(`The gateway is at its limit of ${maxCalls} at once (--max-calls). Nothing ran; try again.`);
  }

  /** The refusal, if a request of this size is too large. */
  checkSize(bytes: number): RpcError | undefined {
    const { maxRequestBytes } = this.limits;
    if (bytes <= maxRequestBytes) return undefined;
    return this.refuse(
      `The request is over the gateway's limit of ${maxRequestBytes} bytes (--max-request-bytes). Nothing ran.`,
    );
  }

  async track(request: AbortController, serve: () => Promise<void>): Promise<void> {
    this.requests.add(request);
    try {
      await serve();
    } finally {
      this.requests.delete(request);
      if (this.size === 0) for (const wake of this.waitingForIdle.splice(0)) wake();
    }
  }

  idle(): Promise<void> {
    return this.size === 0 ? Promise.resolve() : new Promise((resolve) => this.waitingForIdle.push(resolve));
  }

  cancelAll(reason: Failure): void {
    for (const request of this.requests) request.abort(reason);
  }

  private refuse(message: string): RpcError {
    this.audit.record({ alias: undefined, outcome: "refused" }, 0);
    return refusal(message);
  }
}

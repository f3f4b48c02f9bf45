import { asFailure, cancelledAfterSending, Failure, MAY_HAVE_RUN } from "../failure.ts";
import { MAX_TIMER_MS } from "../limits.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { Tool } from "../manifest/types.ts";
import { checkArguments } from "../schema/check.ts";
import { ignore, onAbort, unlessAborted } from "../streams/waiting.ts";
import { dial, loadProtocol } from "./dial.ts";
import { type CallEvent, type Caller, type CallRequest, RelayedFailure, type ResultEvent } from "./events.ts";
import { Exchange, Silence } from "./exchange.ts";
import type { Trace } from "./server-process.ts";
import type { Session } from "./session.ts";
import { fieldOf } from "./transport/envelope.ts";
import type { Wire } from "./transport/wire.ts";
import { Turns } from "./turns.ts";

/** Bun queues requests past 256, where a call would time out unsent. The rest is for streams and cancellations. */
const MAX_HTTP_CALLS = 240;

export interface ConnectionOptions {
  onDebug?: (message: string) => void;
  /** For a process that lives long: its stdio server ends even if the process is killed. */
  guarded?: boolean;
}

/** The one implementation of a call. It connects once arguments have passed, and again after the server has gone. */
export class Connection implements Caller {
  readonly server: ResolvedServer;
  private readonly debugListeners = new Set<(message: string) => void>();
  private readonly closing = new AbortController();
  private readonly turns: Turns;
  private readonly wires = new Set<Wire>();
  private readonly closingWires = new Set<Promise<unknown>>();
  private readonly guarded: boolean;
  private opening: Promise<Session> | undefined;
  private current: Session | undefined;
  private trustsRecord = true;

  constructor(server: ResolvedServer, { onDebug, guarded = false }: ConnectionOptions = {}) {
    this.server = server;
    this.guarded = guarded;
    this.turns = new Turns(server.endpoint ? MAX_HTTP_CALLS : Number.POSITIVE_INFINITY);
    if (onDebug) this.debugListeners.add(onDebug);
  }

  async *call(tool: Tool, request: CallRequest, signal: AbortSignal): AsyncGenerator<CallEvent> {
    const warning = await checkArguments(request.args, tool);
    if (warning) yield { type: "warning", message: warning };
    const exchange = new Exchange(request, this.server.entry.timeoutMs);
    const { events } = exchange;
    const onDebug = (message: string): void => events.push({ type: "debug", message });
    if (request.debug) this.debugListeners.add(onDebug);
    const stopListening = onAbort(signal, () => exchange.cancel(signal.reason));
    let finished = false;
    const running = this.runInTurn(tool, exchange)
      .then((result) => events.push(result))
      .then(ignore, (error: unknown) => this.redacted(withSendState(asFailure(error), exchange)))
      .then((failure) => {
        finished = true;
        events.end(failure);
      });
    try {
      yield* events;
    } finally {
      stopListening();
      this.debugListeners.delete(onDebug);
      events.end();
      if (!finished) exchange.cancel(new Failure("interrupted", "The caller has gone."));
      await running;
    }
  }

  /** The live session. Rejects with a Failure that has no secret in it. */
  session(): Promise<Session> {
    if (this.current?.wire.lost) this.retire(this.current);
    this.opening ??= this.connect().then(
      (session) => {
        this.current = session;
        return session;
      },
      (error: unknown) => {
        this.opening = undefined;
        throw this.redacted(asFailure(error));
      },
    );
    return this.opening;
  }

  get isConnected(): boolean {
    return this.opening !== undefined && !this.current?.wire.lost;
  }

  async close(): Promise<void> {
    this.closing.abort(new Failure("unreachable", `The connection to "${this.server.name}" was closed.`));
    await this.opening?.catch(ignore);
    for (const wire of this.wires) this.release(wire);
    await Promise.all(this.closingWires);
  }

  /** The same failure, with the server's secrets hidden. */
  redacted(failure: Failure): Failure {
    const { redact } = this.server;
    return Object.assign(failure, {
      message: redact(failure.message),
      detail: failure.detail && redact(failure.detail),
    });
  }

  private async runInTurn(tool: Tool, exchange: Exchange): Promise<ResultEvent> {
    // Where nothing says which call a question is for, an answer is safe only while no other call runs.
    const alone = exchange.request.input !== undefined && !this.server.entry.gateway && !this.current?.isModern;
    const turn = this.turns.wait(alone, exchange.signal);
    try {
      if (turn) await exchange.unlessSilentFor(this.turns.isFull ? MAX_TIMER_MS : exchange.silenceLimitMs, turn);
    } catch (error) {
      const problem = `Another call kept the server "${this.server.name}" busy, and a call with --input runs alone.`;
      const detail = "Try again when that call has ended, or wait longer with --timeout.";
      throw error instanceof Silence ? new Failure("unreachable", problem, { detail, cause: error }) : error;
    }
    try {
      if (alone && this.current?.hasAbandonedCall) {
        const message = `"${this.server.name}" is connected anew, since a cancelled call might have taken this --input.`;
        exchange.events.push({ type: "warning", message });
        this.retire(this.current);
      }
      return await this.run(tool, exchange);
    } finally {
      this.turns.finish();
    }
  }

  private async run(tool: Tool, exchange: Exchange): Promise<ResultEvent> {
    const { current } = this;
    if (current?.wasSilent && current.calls.size === 0 && !(await current.isAlive())) this.retire(current);
    for (let isRetry = false; ; isRetry = true) {
      exchange.signal.throwIfAborted();
      const session = await unlessAborted(this.session(), exchange.signal);
      const { invoke, isOutdated, callFailure } = await loadProtocol();
      for (const other of session.calls) other.events.release();
      session.calls.add(exchange);
      try {
        const reply = await invoke(session, tool, exchange);
        session.wasSilent = false;
        const isError = fieldOf(reply, "isError") === true;
        if (isError && exchange.refusedQuestion) throw exchange.refusedQuestion;
        return { type: "result", json: reply.json, isError };
      } catch (thrown) {
        const error: unknown = exchange.signal.aborted ? exchange.signal.reason : thrown;
        // A call that was stopped at its own question is told so, and ends.
        if (exchange.signal.aborted && exchange.sent && asFailure(error).code !== "input_required")
          session.abandonCall();
        if (exchange.signal.aborted && !(error instanceof Silence)) throw cancellation(exchange);
        if (exchange.refusedQuestion) throw exchange.refusedQuestion;
        if (isRetry || !(await isOutdated(session, exchange, error))) throw callFailure(session, exchange, error);
        if (session.isModern && !session.wire.lost) this.trustsRecord = false;
        exchange.sent = false;
        this.retire(session);
      } finally {
        session.calls.delete(exchange);
        if (session !== this.current && session.calls.size === 0) this.release(session.wire);
      }
    }
  }

  private async connect(): Promise<Session> {
    const { server, trace, trustsRecord, guarded, closing } = this;
    // The server before may still hold what this one needs, such as a port.
    if (server.launch && this.closingWires.size > 0) await Promise.all(this.closingWires);
    const session = await dial(server, {
      trace,
      trustsRecord,
      guarded,
      signal: closing.signal,
      discard: (wire) => this.release(wire),
    });
    this.wires.add(session.wire);
    return session;
  }

  /** New calls get a new session. Those still running on this one finish there. */
  private retire(session: Session): void {
    if (session !== this.current) return;
    this.current = undefined;
    this.opening = undefined;
    if (session.calls.size === 0) this.release(session.wire);
  }

  private release(wire: Wire): void {
    this.wires.delete(wire);
    const closed: Promise<unknown> = wire.close().then(() => this.closingWires.delete(closed));
    this.closingWires.add(closed);
  }

  private readonly trace: Trace = (describe) => {
    if (this.debugListeners.size === 0) return;
    const message = this.server.redact(`${this.server.name}: ${describe()}`);
    for (const listener of this.debugListeners) listener(message);
  };
}

function cancellation({ signal, sent }: Exchange): Failure {
  const reason = asFailure(signal.reason);
  return sent && reason.code !== "input_required" ? cancelledAfterSending(reason) : reason;
}

/** Exit 5 promises that nothing ran, which no longer holds in a later round of a call. */
function withSendState(failure: Failure, { sent }: Exchange): Failure {
  const { code, message, detail, cause } = failure;
  if (code === "auth" && sent && !(failure instanceof RelayedFailure)) {
    return new Failure(code, `${message} ${MAY_HAVE_RUN}`, { detail, cause });
  }
  if (code !== "unreachable" || failure instanceof RelayedFailure) return failure;
  if (sent) return new Failure("disconnected", `${message} ${MAY_HAVE_RUN}`, { detail, cause });
  const advice = cause instanceof Silence ? "." : "; tmcp-dev doctor checks the server.";
  return new Failure(code, `${message} The call was not sent${advice}`, { detail, cause });
}

import { runtime } from "#runtime";
import { asFailure, cancelledAfterSending, Failure, MAY_HAVE_RUN } from "../failure.ts";
import { CONNECT_TIMEOUT_MS } from "../limits.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { Tool } from "../manifest/types.ts";
import { checkArguments } from "../schema/check.ts";
import { ignore, onAbort, unlessAborted } from "../streams/waiting.ts";
import { type CallEvent, type Caller, type CallRequest, RelayedFailure, type ResultEvent } from "./events.ts";
import { Exchange } from "./exchange.ts";
import { ServerProcess, type Trace } from "./server-process.ts";
import type { Session } from "./session.ts";
import { fieldOf } from "./transport/envelope.ts";
import type { Wire } from "./transport/wire.ts";
import { WireError } from "./transport/wire-error.ts";
import { Turns } from "./turns.ts";

type Protocol = typeof import("./protocol.ts");

let loading: Promise<Protocol> | undefined;
function loadProtocol(): Promise<Protocol> {
  loading ??= import("./protocol.ts");
  return loading;
}

/** The one implementation of a call. It connects once arguments have passed, and again after the server has gone. */
export class Connection implements Caller {
  readonly server: ResolvedServer;
  private readonly debugListeners = new Set<(message: string) => void>();
  private readonly closing = new AbortController();
  private readonly turns = new Turns();
  private readonly wires = new Set<Wire>();
  private opening: Promise<Session> | undefined;
  private current: Session | undefined;
  private trustsRecord = true;

  constructor(server: ResolvedServer, onDebug?: (message: string) => void) {
    this.server = server;
    if (onDebug) this.debugListeners.add(onDebug);
  }

  async *call(tool: Tool, request: CallRequest, signal: AbortSignal): AsyncGenerator<CallEvent> {
    const warning = await checkArguments(request.args, tool);
    if (warning) yield { type: "warning", message: warning };
    const exchange = new Exchange(request);
    const { events } = exchange;
    const onDebug = (message: string): void => events.push({ type: "debug", message });
    if (request.debug) this.debugListeners.add(onDebug);
    const stopListening = onAbort(signal, () => exchange.cancel(signal.reason));
    let finished = false;
    // Where nothing says which call a question is for, an answer is safe only while no other call runs.
    const alone = request.input !== undefined && !this.server.entry.gateway && !this.current?.isModern;
    const running = this.turns
      .take(alone, () => this.run(tool, exchange))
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
    await Promise.all([...this.wires].map((wire) => wire.close()));
  }

  /** The same failure, with the server's secrets hidden. */
  redacted(failure: Failure): Failure {
    const { redact } = this.server;
    return Object.assign(failure, {
      message: redact(failure.message),
      detail: failure.detail && redact(failure.detail),
    });
  }

  private async run(tool: Tool, exchange: Exchange): Promise<ResultEvent> {
    for (let isRetry = false; ; isRetry = true) {
      exchange.signal.throwIfAborted();
      const session = await unlessAborted(this.session(), exchange.signal);
      const { invoke, isOutdated, callFailure } = await loadProtocol();
      for (const other of session.calls) other.events.release();
      session.calls.add(exchange);
      try {
        const reply = await invoke(session, tool, exchange);
        const isError = fieldOf(reply, "isError") === true;
        if (isError && exchange.possibleQuestion) throw exchange.possibleQuestion;
        return { type: "result", json: reply.json, isError };
      } catch (error) {
        if (exchange.signal.aborted) throw cancellation(exchange);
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
    const { server, trace } = this;
    this.closing.signal.throwIfAborted();
    const start = (): Promise<ServerProcess> =>
      ServerProcess.start(server as ResolvedServer & { endpoint: undefined }, trace);
    if (server.endpoint) runtime.preconnect(server.endpoint.url);
    let ahead = server.launch && (await start());
    const { negotiate, connectFailure } = await loadProtocol();
    const limitMs = server.entry.connectTimeoutMs ?? CONNECT_TIMEOUT_MS;
    const deadline = new AbortController();
    const late = (): void => deadline.abort(new WireError("refused", `did not answer within ${limitMs / 1000} s`));
    const timer = setTimeout(late, limitMs);
    const stopListening = onAbort(this.closing.signal, () => deadline.abort(this.closing.signal.reason));
    const tried: Wire[] = [];
    const startProcess = async (): Promise<ServerProcess> => {
      const process = ahead ?? (await start());
      ahead = undefined;
      return process;
    };
    const opened = (wire: Wire): void => {
      tried.push(wire);
      this.wires.add(wire);
    };
    let session: Session | undefined;
    try {
      session = await negotiate({ server, trace, signal: deadline.signal, startProcess, opened }, this.trustsRecord);
      return session;
    } catch (error) {
      throw connectFailure(server, error, tried.at(-1)?.lastWords());
    } finally {
      clearTimeout(timer);
      stopListening();
      for (const wire of tried) if (wire !== session?.wire) this.release(wire);
      await ahead?.stop();
    }
  }

  /** New calls get a new session. Those still running on this one finish there. */
  private retire(session: Session): void {
    if (session !== this.current) return;
    this.current = undefined;
    this.opening = undefined;
    if (session.calls.size === 0) this.release(session.wire);
  }

  private release(wire: Wire): void {
    wire.close().then(() => this.wires.delete(wire));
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
  if (code !== "unreachable" || failure instanceof RelayedFailure) return failure;
  if (sent) return new Failure("disconnected", `${message} ${MAY_HAVE_RUN}`, { detail, cause });
  return new Failure(code, `${message} The call was not sent; tmcp-dev doctor checks the server.`, { detail, cause });
}

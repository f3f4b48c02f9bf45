import type { Buffer } from "node:buffer";
import type { JSONRPCMessage, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import { Failure } from "../../failure.ts";
import { OPEN_OBJECT } from "../../json/bytes.ts";
import { isObject } from "../../json/values.ts";
import { excerpt } from "../../output/printable.ts";
import { EXCHANGE, type Exchange, type Tagged } from "../exchange.ts";
import type { Trace } from "../server-process.ts";
import { type Envelope, readEnvelopes } from "./envelope.ts";
import { answerWithin, unreadableError } from "./unreadable.ts";
import { WireError } from "./wire-error.ts";

export interface Outgoing {
  /** Only a request has one. */
  id: string | number | undefined;
  method: string | undefined;
  params: Tagged | undefined;
  text: string;
}

interface Pending {
  id: string | number;
  exchange: Exchange | undefined;
  settle(error?: unknown): void;
  onSettled?: () => void;
}

const EXCERPT_BYTES = 4096;

/**
 * What our transports share. The SDK's own would round large numbers, cap a message at 10 MiB and build a tree,
 * so these send a call's arguments as their text and hand the SDK a stand-in that holds the result's bytes.
 */
export abstract class Wire implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The server answered a probe with its revisions, but only after the SDK had given up on that. */
  answeredLate = false;
  /** Why the connection is gone. */
  lost: WireError | undefined;
  protected readonly trace: Trace;
  private handshakeSent = false;
  private hasAnswered = false;
  private readonly pending = new Map<string, Pending>();

  constructor(trace: Trace) {
    this.trace = trace;
  }

  abstract start(): Promise<void>;
  abstract close(): Promise<void>;
  protected abstract transmit(message: Outgoing, options: TransportSendOptions | undefined): Promise<void>;

  /** What the server has said outside the protocol, which may explain a failure. */
  lastWords(): string | undefined {
    return undefined;
  }

  /** For a request it settles only with the answer, since rejecting is how a transport fails one request. */
  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.lost) throw new WireError("refused", this.lost.message, this.lost);
    const outgoing = encode(message);
    const { id, method, params } = outgoing;
    this.trace(() => `sent ${method ?? "an answer"}`);
    if (method === "initialize") this.handshakeSent = true;
    if (method === "notifications/cancelled") this.settle(params?.requestId);
    if (id === undefined) return this.transmit(outgoing, options);
    const exchange = params?.[EXCHANGE];
    const sentBefore = exchange?.sent ?? false;
    if (exchange) exchange.sent = true;
    await new Promise<void>((resolve, reject) => {
      const settle = (error?: unknown): void => {
        const turnedAway = error instanceof Failure || (error instanceof WireError && error.kind === "refused");
        if (exchange && turnedAway) exchange.sent = sentBefore;
        if (error === undefined) resolve();
        else reject(error);
      };
      this.pending.set(String(id), { id, exchange, settle });
      this.transmit(outgoing, options).catch((error) => this.settle(id, error));
    });
  }

  protected awaits(id: unknown): boolean {
    return this.pending.has(String(id));
  }

  protected whenSettled(id: unknown, listener: () => void): void {
    const request = this.pending.get(String(id));
    if (request) request.onSettled = listener;
  }

  protected settle(id: unknown, error?: unknown): void {
    const request = this.pending.get(String(id));
    this.pending.delete(String(id));
    request?.settle(error);
    request?.onSettled?.();
  }

  protected lose(error: WireError): void {
    if (this.lost) return;
    this.lost = error;
    for (const id of [...this.pending.keys()]) this.settle(id, error);
    // The requests must fail with their reason before the SDK fails them with none.
    setTimeout(() => this.onclose?.());
  }

  /** Waits while the reader of the only running call is behind. With several calls, one must not hold up the rest. */
  protected backPressure(origin?: unknown): Promise<void> | undefined {
    const exchange = this.pending.get(String(origin ?? this.onlyPending()))?.exchange;
    return exchange?.events.congested ? exchange.events.drained().then(() => exchange.heard()) : undefined;
  }

  /** Takes in one line, body or event. `origin` is the request on whose own stream it came, if any. */
  protected receive(bytes: Buffer, origin?: unknown, isPartOfLine = false): void {
    if (!bytes.includes(OPEN_OBJECT)) {
      this.skip(bytes);
      return;
    }
    try {
      for (const envelope of readEnvelopes(bytes)) this.deliver(envelope, bytes, origin);
    } catch (error) {
      const answer = isPartOfLine ? undefined : answerWithin(bytes);
      if (answer?.start === 0) this.settle(origin ?? answer.id ?? this.onlyPending(), unreadableError(error));
      else if (answer && !this.hasAnswered) {
        // A banner with no newline, or a byte order mark, ends up in front of the first answer.
        this.skip(bytes.subarray(0, answer.start));
        this.receive(bytes.subarray(answer.start), origin, true);
      } else this.skip(bytes);
    }
  }

  private deliver(envelope: Envelope, bytes: Buffer, origin: unknown): void {
    const method = envelope.parse("method");
    if (!envelope.has("jsonrpc")) this.skip(bytes);
    else if (typeof method === "string") this.deliverRequest(envelope, method, origin);
    else if (!this.deliverResponse(envelope, origin)) this.skip(bytes);
  }

  private deliverRequest(envelope: Envelope, method: string, origin: unknown): void {
    const id = envelope.parse("id") ?? undefined;
    const sent = envelope.parse("params");
    // The SDK drops a whole notification for a null where a field should be left out.
    const given = Object.entries(isObject(sent) ? sent : {}).filter(([, value]) => value !== null);
    const params: Tagged = { ...Object.fromEntries(given), [EXCHANGE]: this.pending.get(String(origin))?.exchange };
    this.trace(() => `received ${method}`);
    this.emit(id === undefined ? { method, params } : { id, method, params });
  }

  /** False if nobody is waiting for it. */
  private deliverResponse(envelope: Envelope, origin: unknown): boolean {
    const error = envelope.parse("error");
    // An error that names no request is the server's complaint about the one it could not read.
    const id = envelope.parse("id") ?? (error ? (origin ?? this.onlyPending()) : undefined);
    const request = this.pending.get(String(id));
    if (!request) return false;
    // The handshake, unlike a refused probe, shows that the server's start-up is over.
    this.hasAnswered ||= !error;
    const result = request.exchange ? standIn(envelope) : envelope.parse("result");
    if (!error && !isObject(result)) {
      this.settle(id, new WireError("bad_reply", "sent a reply whose result is missing or is not an object"));
      return true;
    }
    if (isObject(result) && "supportedVersions" in result) this.answeredLate = this.handshakeSent;
    this.settle(id);
    this.emit(error ? { id: request.id, error: wellFormed(error) } : { id: request.id, result });
    return true;
  }

  private emit(message: object): void {
    this.onmessage?.({ jsonrpc: "2.0", ...message } as JSONRPCMessage);
  }

  private skip(bytes: Buffer): void {
    this.trace(() => `skipped: ${excerpt(bytes, EXCERPT_BYTES)}`);
  }

  private onlyPending(): string | undefined {
    return this.pending.size === 1 ? this.pending.keys().next().value : undefined;
  }
}

function encode(message: JSONRPCMessage): Outgoing {
  if (!("method" in message))
    return { id: undefined, method: undefined, params: undefined, text: JSON.stringify(message) };
  const { method } = message;
  const id = "id" in message ? message.id : undefined;
  const params = message.params as Tagged | undefined;
  const args = params?.arguments === undefined ? undefined : params[EXCHANGE]?.request.args;
  if (args === undefined) return { id, method, params, text: JSON.stringify(message) };
  const others = JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, arguments: undefined } });
  return { id, method, params, text: `${others.slice(0, -"}}".length)},"arguments":${args}}}` };
}

function standIn(envelope: Envelope): object | undefined {
  const reply = envelope.has("result") ? envelope.reply() : undefined;
  return reply?.json.bytes[0] === OPEN_OBJECT ? { resultType: "complete", reply } : undefined;
}

/** The SDK would drop an error with a missing code or message, and the call would wait for nothing. */
function wellFormed(error: unknown): object {
  const { code, message, data } = isObject(error) ? error : { code: undefined, message: error, data: undefined };
  return {
    code: Number.isSafeInteger(code) ? code : -32603,
    message: typeof message === "string" ? message : JSON.stringify(error),
    ...(data === undefined ? {} : { data }),
  };
}

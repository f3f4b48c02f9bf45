import { Buffer } from "node:buffer";
import type { TransportSendOptions } from "@modelcontextprotocol/client";
import { Failure } from "../../failure.ts";
import { isObject, type JsonObject, parseOrUndefined } from "../../json/values.ts";
import { MAX_MESSAGE_BYTES } from "../../limits.ts";
import { EventStreamParser } from "../../streams/event-stream.ts";
import { MessageTooLargeError, readWhole } from "../../streams/message-buffer.ts";
import { ignore, onAbort, sleep } from "../../streams/waiting.ts";
import { readExcerpt, statusError, unexpectedBodyError } from "../remote/replies.ts";
import { isEventStream, StreamingWire } from "./streaming.ts";
import type { Outgoing } from "./wire.ts";
import { readingError, WireError } from "./wire-error.ts";

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const RETRY_MS = 1000;
/** How many times in a row a stream is opened again without bringing anything new. */
const RESUME_ATTEMPTS = 2;
/** A server should end a stream after its answer, which lets the connection be used again. */
const LINGER_MS = 1000;

/** The Streamable HTTP transport, with sessions up to revision 2025-11-25 and without them since. */
export class HttpWire extends StreamingWire {
  readonly hasPerRequestStream = true;
  sessionId: string | undefined;

  async start(): Promise<void> {}

  protected transmit(message: Outgoing, options: TransportSendOptions | undefined): Promise<void> {
    return message.id === undefined ? this.notice(() => this.notify(message)) : this.ask(message, options);
  }

  protected override async endSession(): Promise<void> {
    if (this.sessionId)
      await this.endpoint.fetch({ method: "DELETE", headers: this.headers(), signal: this.closing.signal });
  }

  private async notify(message: Outgoing): Promise<void> {
    const response = await this.post(message, this.closing.signal);
    if (!response.ok) throw statusError(response, await readExcerpt(response), this.endpoint.address);
    response.body?.cancel().catch(ignore);
    if (message.method === "notifications/initialized") this.listen().catch(ignore);
  }

  private async ask(message: Outgoing, options: TransportSendOptions | undefined): Promise<void> {
    const { id } = message;
    const request = new AbortController();
    const abandon = (): void => {
      this.settle(id);
      request.abort();
    };
    const unlink = [this.closing.signal, options?.requestSignal].map((signal) => signal && onAbort(signal, abandon));
    let linger: ReturnType<typeof setTimeout> | undefined;
    this.whenSettled(id, () => {
      linger = setTimeout(() => request.abort(), LINGER_MS);
    });
    try {
      const response = await this.post(message, request.signal, options?.headers);
      if (message.method === "initialize") this.sessionId = response.headers.get("mcp-session-id") ?? undefined;
      if (!response.ok) await this.readRefusal(response, id);
      else if (isEventStream(response)) await this.follow(response, request.signal, message);
      else await this.readBody(response, id);
    } catch (error) {
      this.settle(id, error instanceof Failure ? error : readingError(error));
    } finally {
      clearTimeout(linger);
      for (const stop of unlink) stop?.();
    }
  }

  private post(message: Outgoing, signal: AbortSignal, extra?: Readonly<Record<string, string>>): Promise<Response> {
    const headers = {
      ...extra,
      ...this.headers(),
      ...routingHeaders(message),
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    return this.endpoint.fetch({ method: "POST", headers, body: message.text, signal });
  }

  private headers(): Record<string, string> {
    return {
      ...(this.sessionId && { "mcp-session-id": this.sessionId }),
      ...(this.protocolVersion && { "mcp-protocol-version": this.protocolVersion }),
    };
  }

  private async readBody(response: Response, id: unknown): Promise<void> {
    if (Number(response.headers.get("content-length")) > MAX_MESSAGE_BYTES) throw new MessageTooLargeError();
    const body = await readWhole(response.body);
    this.receive(body, id);
    if (this.awaits(id)) throw unexpectedBodyError(response, body, this.endpoint.address);
  }

  /** An error status may still carry this request's own JSON-RPC error, which says more. */
  private async readRefusal(response: Response, id: unknown): Promise<void> {
    const body = await readExcerpt(response);
    const reply = parseOrUndefined(body.toString());
    const sessionIsGone = response.status === 404 && this.sessionId !== undefined && /session/i.test(body.toString());
    if (isObject(reply) && reply.id === id && reply.error && !sessionIsGone) this.receive(body, id);
    if (this.awaits(id)) throw statusError(response, body, this.endpoint.address);
  }

  /** Reads a request's stream. One that breaks is resumed from its last event; the request is never sent again. */
  private async follow(first: Response, signal: AbortSignal, { id, params }: Outgoing): Promise<void> {
    let lastEventId: string | undefined;
    let retryMs = RETRY_MS;
    let response: Response | undefined = first;
    for (let fruitless = 0; ; fruitless++) {
      const parser = new EventStreamParser();
      const problem = await this.readMessages(response, parser, id).catch(readingError);
      if (!this.awaits(id)) return;
      if (parser.lastEventId && parser.lastEventId !== lastEventId) [lastEventId, fruitless] = [parser.lastEventId, 0];
      if (!lastEventId || revisionOf(params) || problem?.kind === "too_large" || fruitless === RESUME_ATTEMPTS) {
        throw problem ?? new WireError("disconnected", "ended its reply before it had answered");
      }
      retryMs = parser.retryMs ?? retryMs;
      await sleep(retryMs, signal);
      response = await this.openStream(signal, lastEventId);
    }
  }

  /** Up to 2025-11-25 a server may ask its questions on a stream of their own. */
  private async listen(): Promise<void> {
    const { signal } = this.closing;
    for (let lastEventId: string | undefined; ; ) {
      const response = await this.openStream(signal, lastEventId);
      if (!response) return;
      const parser = new EventStreamParser();
      await this.readMessages(response, parser).catch(ignore);
      lastEventId = parser.lastEventId ?? lastEventId;
      await sleep(Math.max(parser.retryMs ?? 0, RETRY_MS), signal);
    }
  }

  private async openStream(signal: AbortSignal, lastEventId: string | undefined): Promise<Response | undefined> {
    const headers = {
      ...this.headers(),
      accept: "text/event-stream",
      ...(lastEventId && { "last-event-id": lastEventId }),
    };
    const response = await this.endpoint.fetch({ method: "GET", headers, signal }).catch(ignore);
    if (response?.ok && isEventStream(response)) return response;
    response?.body?.cancel().catch(ignore);
    return undefined;
  }

  private async readMessages(
    response: Response | undefined,
    parser: EventStreamParser,
    id?: unknown,
  ): Promise<undefined> {
    if (response)
      await this.readEvents(response, parser, (name, data) => name === "message" && this.receive(data, id), id);
  }
}

function revisionOf(params: JsonObject | undefined): string | undefined {
  return (params?._meta as Record<string, string> | undefined)?.[VERSION_KEY];
}

/** Since 2026-07-28 a request repeats its revision, method and subject in headers, for the hops in between. */
function routingHeaders({ method, params }: Outgoing): Record<string, string> {
  const revision = revisionOf(params);
  if (!revision || !method) return {};
  const subject = params?.name ?? params?.uri ?? params?.taskId;
  return {
    "mcp-protocol-version": revision,
    "mcp-method": method,
    ...(typeof subject === "string" && { "mcp-name": headerValue(subject) }),
  };
}

function headerValue(text: string): string {
  const isPlain = /^[!-~](?:[ -~]*[!-~])?$/.test(text) && !(text.startsWith("=?base64?") && text.endsWith("?="));
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

import { Buffer } from "node:buffer";
import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { ignore } from "../../streams/waiting.ts";
import { forWriting, type Outgoing, sizeOf } from "./messages.ts";

/** Proxies drop a connection that has been silent for a minute or so. */
const HEARTBEAT_MS = 15_000;
const HEARTBEAT = Buffer.from(":\n\n");
const EVENT_START = Buffer.from("event: message\ndata: ");
const EVENT_END = Buffer.from("\n\n");
const STREAM_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };

export function sendJson(
  response: ServerResponse,
  status: number,
  json: Buffer[],
  headers?: OutgoingHttpHeaders,
): void {
  response.writeHead(status, { ...headers, "content-type": "application/json", "content-length": sizeOf(json) });
  end(response, json);
}

/** The reply to one request: plain JSON, unless progress or a long silence first makes it an event stream. */
export class HttpReply {
  /** Resolves when all of it is out, or the caller has gone. */
  readonly closed: Promise<void>;
  private readonly response: ServerResponse;
  private readonly mayStream: boolean;
  private heartbeat: ReturnType<typeof setInterval> | undefined;
  private isOpen = true;
  private resume: () => void = ignore;

  constructor(response: ServerResponse, mayStream: boolean) {
    this.response = response;
    this.mayStream = mayStream;
    this.closed = new Promise((resolve) => {
      const { socket } = response.req;
      const onClose = (): void => {
        socket.off("close", onClose);
        this.isOpen = false;
        clearInterval(this.heartbeat);
        this.resume();
        resolve();
      };
      response.once("close", onClose);
      // A reply that waits behind another on its connection is never told that this has closed.
      socket.once("close", onClose);
    });
  }

  /** From now until the reply, the connection is kept from falling silent. */
  keepAlive(): void {
    if (this.mayStream && this.isOpen) this.heartbeat = setInterval(() => this.stream(HEARTBEAT), HEARTBEAT_MS);
  }

  async notify(message: Outgoing): Promise<void> {
    if (!this.mayStream || !this.isOpen || this.stream(Buffer.concat([EVENT_START, ...message, EVENT_END]))) return;
    await new Promise<void>((resolve) => {
      this.resume = resolve;
      this.response.once("drain", resolve);
    });
  }

  finish(message: Outgoing): void {
    clearInterval(this.heartbeat);
    if (!this.isOpen) return;
    if (this.response.headersSent) end(this.response, [EVENT_START, ...message, EVENT_END]);
    else sendJson(this.response, 200, message);
  }

  /** False if the caller is behind. */
  private stream(bytes: Buffer): boolean {
    if (!this.response.headersSent) this.response.writeHead(200, STREAM_HEADERS);
    return this.response.write(bytes);
  }
}

function end(response: ServerResponse, pieces: Buffer[]): void {
  const chunks = forWriting(pieces);
  if (chunks.length === 1) return void response.end(chunks[0]);
  for (const chunk of chunks.slice(0, -1)) response.write(chunk);
  // A server that stops listening drops the connections whose reply has ended, even if most of it is still unsent.
  response.write(chunks.at(-1), () => response.end());
}

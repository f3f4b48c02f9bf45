import type { Buffer } from "node:buffer";
import type { EventStreamParser } from "../../streams/event-stream.ts";
import { asBuffer } from "../../streams/message-buffer.ts";
import { ignore, within } from "../../streams/waiting.ts";
import type { RemoteEndpoint } from "../remote/endpoint.ts";
import type { Trace } from "../server-process.ts";
import { Wire } from "./wire.ts";
import { WireError } from "./wire-error.ts";

const GOODBYE_MS = 1000;

/** What both HTTP transports share: event streams, and a close that first lets a cancellation out. */
export abstract class StreamingWire extends Wire {
  protected readonly endpoint: RemoteEndpoint;
  protected readonly closing = new AbortController();
  protected protocolVersion: string | undefined;
  private notices: Promise<void> = Promise.resolve();
  private closed: Promise<void> | undefined;

  constructor(endpoint: RemoteEndpoint, trace: Trace) {
    super(trace);
    this.endpoint = endpoint;
  }

  setProtocolVersion(version: string): void {
    this.protocolVersion = version;
  }

  close(): Promise<void> {
    this.closed ??= this.shutDown();
    return this.closed;
  }

  protected async endSession(): Promise<void> {}

  /** Sends a message that has no answer after those before it, as a stream would. Closing waits for it. */
  protected notice(send: () => Promise<void>): Promise<void> {
    const sending = within(GOODBYE_MS, this.notices).then(send);
    this.notices = sending.catch(ignore);
    return sending;
  }

  protected async readEvents(
    response: Response,
    parser: EventStreamParser,
    onEvent: (name: string, data: Buffer) => void,
    origin?: unknown,
  ): Promise<void> {
    if (!response.body) return;
    for await (const chunk of response.body) {
      for (const { name, data } of parser.push(asBuffer(chunk))) if (data.length > 0) onEvent(name, data);
      await this.backPressure(origin);
    }
  }

  private async shutDown(): Promise<void> {
    const goodbye = this.notices.then(() => this.endSession());
    await within(GOODBYE_MS, goodbye.catch(ignore));
    this.lose(new WireError("disconnected", "was disconnected"));
    this.closing.abort();
    await this.endpoint.settled();
  }
}

export function isEventStream(response: Response): boolean {
  return response.headers.get("content-type")?.toLowerCase().startsWith("text/event-stream") ?? false;
}

import { EventStreamParser } from "../../streams/event-stream.ts";
import { ignore } from "../../streams/waiting.ts";
import { readExcerpt, statusError, unexpectedBodyError } from "../remote/replies.ts";
import { isEventStream, StreamingWire } from "./streaming.ts";
import type { Outgoing } from "./wire.ts";
import { readingError, WireError } from "./wire-error.ts";

/** The HTTP+SSE transport of revision 2024-11-05: one stream brings everything, and first the address to post to. */
export class SseWire extends StreamingWire {
  private postUrl: URL | undefined;

  async start(): Promise<void> {
    const { endpoint, closing } = this;
    const response = await endpoint.fetch({ headers: { accept: "text/event-stream" }, signal: closing.signal });
    if (!response.ok) throw statusError(response, await readExcerpt(response), endpoint.address);
    if (!isEventStream(response)) throw unexpectedBodyError(response, await readExcerpt(response), endpoint.address);
    this.postUrl = await new Promise<URL>((resolve, reject) => {
      this.readEvents(response, new EventStreamParser(), (name, data) => {
        if (name === "message") this.receive(data);
        if (name === "endpoint") resolve(this.checked(data.toString()));
      })
        .then(() => new WireError("disconnected", "closed its event stream"), readingError)
        .then((error) => {
          reject(error);
          this.lose(error);
        });
    });
  }

  protected transmit(message: Outgoing): Promise<void> {
    return message.id === undefined ? this.notice(() => this.post(message)) : this.post(message);
  }

  private async post({ text }: Outgoing): Promise<void> {
    const headers = {
      "content-type": "application/json",
      ...(this.protocolVersion && { "mcp-protocol-version": this.protocolVersion }),
    };
    const init = { method: "POST", headers, body: text, signal: this.closing.signal };
    const response = await this.endpoint.fetch(init, this.postUrl);
    if (!response.ok) throw statusError(response, await readExcerpt(response), this.endpoint.address);
    response.body?.cancel().catch(ignore);
  }

  private checked(address: string): URL {
    const url = new URL(address, this.endpoint.url);
    if (url.origin === this.endpoint.url.origin) return url;
    throw new WireError("bad_reply", "asked for messages at another origin, where its credentials must not go", {
      detail: `The other origin is ${url.origin}.`,
    });
  }
}

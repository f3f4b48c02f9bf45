import { Buffer } from "node:buffer";
// @ts-types="@modelcontextprotocol/sdk/shared/transport"
import type { Transport, TransportSendOptions } from "@modelcontextprotocol/sdk/shared/transport.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { isJSONRPCRequest, type JSONRPCMessage, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import { errorReply, invalidRequest, type Outgoing, type Request, resultReply } from "./messages.ts";

/** The way back to whoever sent a request. */
export interface Channel {
  /** Aborted, with a Failure as its reason, when the request is to be cancelled. */
  signal: AbortSignal;
  /** Resolves when the caller has room for more. */
  notify(message: Outgoing): Promise<void>;
}

interface Pending {
  request: Request;
  channel: Channel;
  answer(reply: Outgoing): void;
}

/** Marks the stand-in that a handler returns for a result that is already JSON text on one line. */
export const RESULT_BYTES: unique symbol = Symbol("result bytes");

/**
 * The SDK server's one transport, for any number of callers. Their ids collide, so each request gets one of ours.
 * The SDK's own transports would round large numbers, so arguments and results pass it by as bytes.
 */
export class Switchboard implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  private readonly pending = new Map<RequestId | undefined, Pending>();
  private lastId = 0;

  async start(): Promise<void> {}

  async close(): Promise<void> {}

  /** Hands a request to the server and gives its reply. */
  ask(request: Request, channel: Channel): Promise<Outgoing> {
    return new Promise((answer) => {
      const message = { jsonrpc: "2.0", id: ++this.lastId, method: request.method, params: request.params };
      // The SDK would drop such a message, and the caller would wait for nothing.
      if (!isJSONRPCRequest(message)) return answer(errorReply(request.id, invalidRequest('"_meta" is malformed')));
      this.pending.set(message.id, { request, channel, answer });
      this.onmessage?.(message);
    });
  }

  /** For a handler: the request that it is answering, as it came. */
  originOf(id: RequestId): { request: Request; channel: Channel } {
    return this.pending.get(id) as Pending;
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if ("method" in message) {
      return this.pending.get(options?.relatedRequestId)?.channel.notify([Buffer.from(JSON.stringify(message))]);
    }
    const { request, answer } = this.pending.get(message.id) as Pending;
    this.pending.delete(message.id);
    if ("error" in message) return answer(errorReply(request.id, message.error));
    const result: { [RESULT_BYTES]?: Buffer; [key: string]: unknown } = message.result;
    answer(resultReply(request.id, result[RESULT_BYTES] ?? Buffer.from(JSON.stringify(result))));
  }
}

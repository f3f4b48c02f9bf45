import { Buffer } from "node:buffer";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
// @ts-types="@modelcontextprotocol/sdk/types"
import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import { Failure } from "../../failure.ts";
import { type AccessRules, createGuard } from "./access.ts";
import { HttpReply, sendJson } from "./http-reply.ts";
import type { InFlight } from "./in-flight.ts";
import { errorReply, isRequest, RpcError, readMessage, refusal } from "./messages.ts";
import type { Switchboard } from "./switchboard.ts";

export const MCP_PATH = "/mcp";
const HEALTH_PATHS = ["/health", "/healthz"];
const CALLER_GONE = new Failure("interrupted", "The caller closed its connection.");

type Refusal = [status: number, error: RpcError, headers?: OutgoingHttpHeaders];

/** Streamable HTTP without sessions: each POST stands alone, so any replica can take it. */
export class HttpEndpoint {
  isDraining = false;
  private readonly switchboard: Switchboard;
  private readonly inFlight: InFlight;
  private readonly guard: ReturnType<typeof createGuard>;

  constructor(switchboard: Switchboard, inFlight: InFlight, rules: AccessRules) {
    this.switchboard = switchboard;
    this.inFlight = inFlight;
    this.guard = createGuard(rules);
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ""] = (request.url ?? "").split("?");
    if (this.isDraining) response.setHeader("connection", "close");
    if (HEALTH_PATHS.includes(path) && (request.method === "GET" || request.method === "HEAD")) {
      const health = JSON.stringify({ status: this.isDraining ? "draining" : "ok" });
      return sendJson(response, this.isDraining ? 503 : 200, [Buffer.from(`${health}\n`)]);
    }
    const refused = this.screen(path, request);
    if (refused) return refuse(response, refused);
    const overload = this.inFlight.checkLoad();
    if (overload) {
      await readBody(request, 0);
      return refuse(response, [429, overload, { "retry-after": "1" }]);
    }
    const cancellation = new AbortController();
    const reply = new HttpReply(response, /text\/event-stream|\*\/\*/i.test(request.headers.accept ?? ""));
    reply.closed.then(() => response.writableEnded || cancellation.abort(CALLER_GONE));
    await this.inFlight.track(cancellation, async () => {
      await this.answer(request, response, reply, cancellation.signal);
      await reply.closed;
    });
  }

  /** What the head of a request shows to be wrong with it. */
  private screen(path: string, { method, headers }: IncomingMessage): Refusal | undefined {
    if (path !== MCP_PATH) return [404, refusal(`The MCP endpoint is ${MCP_PATH}.`)];
    const denial = this.guard(headers);
    if (denial?.status === 401) return [401, refusal(denial.message), { "www-authenticate": "Bearer" }];
    if (denial) return [denial.status, refusal(denial.message)];
    if (method !== "POST") return [405, refusal("The gateway keeps no session or stream; POST."), { allow: "POST" }];
    if (!/^application\/json\s*(?:;|$)/i.test(headers["content-type"] ?? "")) {
      return [415, refusal("The Content-Type must be application/json.")];
    }
    const revision = headers["mcp-protocol-version"];
    if (revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(revision))) return undefined;
    return [
      400,
      refusal(`Unsupported protocol version. The gateway speaks ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")}.`),
    ];
  }

  private async answer(
    request: IncomingMessage,
    response: ServerResponse,
    reply: HttpReply,
    signal: AbortSignal,
  ): Promise<void> {
    const body = await readBody(request, this.inFlight.limits.maxRequestBytes);
    if (!body) return void response.destroy();
    const tooLarge = this.inFlight.checkSize(body.size);
    if (tooLarge) return refuse(response, [413, tooLarge]);
    const message = readMessage(body.bytes);
    if (message instanceof RpcError) return refuse(response, [400, message]);
    // Even a cancellation is dropped: without a session, its id could be any caller's.
    if (!isRequest(message)) return void response.writeHead(202, { "content-length": 0 }).end();
    reply.keepAlive();
    reply.finish(await this.switchboard.ask(message, { signal, notify: (update) => reply.notify(update) }));
  }
}

function refuse(response: ServerResponse, [status, error, headers]: Refusal): void {
  sendJson(response, status, errorReply(undefined, error), headers);
}

/**
 * Undefined if the caller goes first. What passes the limit is read and dropped: a caller that is cut off
 * while it writes sees no refusal, and so cannot know that nothing ran.
 */
function readBody(request: IncomingMessage, limit: number): Promise<{ bytes: Buffer; size: number } | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
    });
    request.on("end", () => resolve({ bytes: Buffer.concat(chunks.splice(0)), size }));
    for (const event of ["error", "close"]) request.on(event, () => resolve(undefined));
  });
}

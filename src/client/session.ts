import { ProtocolError, ProtocolErrorCode, type Result } from "@modelcontextprotocol/client";
import type { JsonObject } from "../json/values.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { TransportKind } from "../manifest/types.ts";
import { ignore } from "../streams/waiting.ts";
import { Askers } from "./askers.ts";
import { EXCHANGE, type Exchange, type Tagged } from "./exchange.ts";
import { answerQuestion } from "./questions.ts";
import type { LenientClient } from "./sdk-client.ts";
import type { Wire } from "./transport/wire.ts";

const PING_MS = 2000;
const LOG_LEVELS: unknown[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** One negotiated connection. It routes what the server starts, its questions and logs, to the calls they belong to. */
export class Session {
  readonly server: ResolvedServer;
  readonly client: LenientClient;
  readonly wire: Wire;
  readonly transport: TransportKind;
  readonly calls = new Set<Exchange>();
  /** Its revision comes from the manifest, and no answer of the server has confirmed it yet. */
  assumed = false;
  /** A call on it has timed out or was cancelled, and no other has been answered since. */
  wasSilent = false;
  /** Such a call may still be running, and may still ask a question. */
  hasAbandonedCall = false;
  askedForRoots = false;
  onRootsGiven: () => void = ignore;
  private readonly askers: Askers;

  constructor(server: ResolvedServer, client: LenientClient, wire: Wire, transport: TransportKind) {
    this.server = server;
    this.client = client;
    this.wire = wire;
    this.transport = transport;
    this.askers = new Askers(server, this.calls);
    client.fallbackRequestHandler = ({ method, params }) => this.onRequest(method, params ?? {});
    client.fallbackNotificationHandler = async ({ method, params }) => {
      if (method === "notifications/message") this.onLog(params ?? {});
    };
  }

  get isModern(): boolean {
    return this.client.getProtocolEra() === "modern";
  }

  /** The answer to a request that a server sends, or embeds in a result, on behalf of a known call. */
  async answer(method: unknown, params: JsonObject, exchange: Exchange | undefined): Promise<Result> {
    if (method === "elicitation/create" && exchange) return answerQuestion(this.server.name, params, exchange);
    if (method !== "roots/list") {
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, `tmcp cannot answer ${method}`);
    }
    this.askedForRoots = true;
    const { rootsOf } = await import("./roots.ts");
    this.onRootsGiven();
    return { roots: rootsOf(this.server) };
  }

  private async onRequest(method: string, params: Tagged): Promise<Result> {
    if (method !== "elicitation/create") return this.answer(method, params, undefined);
    const asker = await this.askers.find(params, this.candidates(params), this.hasAbandonedCall && !params[EXCHANGE]);
    try {
      return await this.answer(method, params, asker);
    } catch (error) {
      // The call is cancelled first, so that the tool does not go on as if the user had said no.
      asker?.cancel(error);
      throw new ProtocolError(ProtocolErrorCode.InternalError, "The user has not answered.");
    }
  }

  /** A server need not answer a cancelled call, so nothing will ever say that this one has ended. */
  abandonCall(): void {
    this.wasSilent = true;
    this.hasAbandonedCall = true;
  }

  /** A call may time out because its server is stuck for good. Any answer, even an error, shows that it is not. */
  isAlive(): Promise<boolean> {
    const asked = this.client.request({ method: this.isModern ? "server/discover" : "ping" }, { timeout: PING_MS });
    return asked.then(
      () => true,
      (error: unknown) => error instanceof ProtocolError,
    );
  }

  private onLog(params: Tagged): void {
    const { level, data } = params;
    const message = this.server.redact(typeof data === "string" ? data : (JSON.stringify(data) ?? ""));
    for (const { events } of this.candidates(params)) {
      events.push({ type: "log", level: LOG_LEVELS.includes(level) ? String(level) : "info", message });
    }
  }

  /** Only a request's own HTTP stream says which call a message is for. */
  private candidates(params: Tagged): Exchange[] {
    const known = params[EXCHANGE];
    return known ? [known] : [...this.calls];
  }
}

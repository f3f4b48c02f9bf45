import type { Buffer } from "node:buffer";
import { loginPath } from "../auth/store.ts";
import { Connection } from "../client/connection.ts";
import { asFailure, Failure } from "../failure.ts";
import { objectText } from "../json/object-text.ts";
import { MAX_TIMER_MS } from "../limits.ts";
import type { Project } from "../manifest/project.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { Tool } from "../manifest/types.ts";
import type { Listener, Socket } from "../runtime/types.ts";
import { ignore, within } from "../streams/waiting.ts";
import { type KeeperStatus, type Order, readFrames, writeFrame } from "./frames.ts";
import { Grant } from "./grant.ts";
import { askSiblingsToYield } from "./orders.ts";

/** How long a new keeper waits for its first call. */
const FIRST_CALL_MS = 10_000;
const LAST_REPORTS_MS = 300;

type CallOrder = Extract<Order, { type: "call" }>;

/** Keeps one server connected, and relays calls to it from a socket. */
export class Keeper {
  readonly ended: Promise<void>;
  private readonly project: Project;
  private readonly connection: Connection;
  private readonly grant: Grant;
  private readonly path: string;
  private siblingsAsked: Promise<unknown> | undefined;
  /** The sockets that have made a call. A batch between two lines is not idle. */
  private readonly callers = new Set<Socket>();
  private readonly running = new Map<AbortController, Promise<unknown>>();
  private listener: Listener | undefined;
  private idleTimer: ReturnType<typeof setTimeout> | undefined;
  private keepAliveMs = FIRST_CALL_MS;
  private lastCallAt = Date.now();
  private calls = 0;
  private finish: () => void = ignore;

  constructor(project: Project, server: ResolvedServer, path: string) {
    this.path = path;
    this.project = project;
    this.connection = new Connection(server, { guarded: true });
    this.grant = new Grant(project, server.name);
    this.ended = new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  open(listener: Listener): void {
    this.listener = listener;
    this.review();
  }

  async serve(socket: Socket): Promise<void> {
    const gone = new AbortController();
    try {
      for await (const { header, body } of readFrames<Order>(socket.chunks)) {
        if (header.type === "status") await writeFrame(socket, { type: "status", ...this.status() });
        else if (header.type === "stop") await this.stop(new Failure("disconnected", "The keeper was stopped."));
        else if (header.type === "yield") await this.giveWay(socket, header.always);
        else if (!(await this.take(socket, header, body, gone))) break;
      }
    } catch {
      // Only tmcp speaks this protocol, so there is nobody to explain a broken frame to.
    }
    socket.close();
    gone.abort(new Failure("interrupted", "The caller has gone."));
    if (this.callers.delete(socket)) this.review();
  }

  /** Cancels the calls in flight and ends. */
  async stop({ message }: Failure): Promise<void> {
    this.stopListening();
    for (const call of this.running.keys()) call.abort(new Failure("disconnected", message));
    await within(LAST_REPORTS_MS, Promise.all(this.running.values()));
    await this.end();
  }

  /** False if the call is for a successor. Closing the socket without `accepted` tells the caller so. */
  private async take(socket: Socket, order: CallOrder, body: Buffer, gone: AbortController): Promise<boolean> {
    await this.running.get(gone);
    if (!this.listener) return false;
    let relay: Promise<void>;
    try {
      const tool = this.grant.toolFor(String(order.alias));
      if (!tool) {
        this.stopListening();
        // The successor's server may need what this one holds, such as a port or a profile.
        if (this.running.size === 0) await this.end();
        return false;
      }
      // The text goes into a request as it is, so anything but one JSON object could change that request.
      relay = this.relay(socket, tool, order, objectText(body), gone.signal);
    } catch (error) {
      relay = Promise.reject(error);
    }
    this.calls++;
    this.callers.add(socket);
    this.keepAliveMs = Math.min(Number(order.keepAliveMs), MAX_TIMER_MS);
    clearTimeout(this.idleTimer);
    const reported = relay.catch((error: unknown) => {
      const { code, message, detail } = asFailure(error);
      return writeFrame(socket, { type: "failure", code, message, detail });
    });
    const settled = reported.then(() => {
      this.running.delete(gone);
      this.lastCallAt = Date.now();
      this.review();
    });
    this.running.set(gone, settled);
    return true;
  }

  private async relay(socket: Socket, tool: Tool, order: CallOrder, args: string, signal: AbortSignal): Promise<void> {
    const { input, timeoutMs, debug } = order;
    await writeFrame(socket, { type: "accepted" });
    if (debug)
      await writeFrame(socket, { type: "debug", message: `calling through the keeper with pid ${process.pid}` });
    this.siblingsAsked ??= askSiblingsToYield(this.path, false);
    await this.siblingsAsked;
    const call = async (): Promise<void> => {
      for await (const event of this.connection.call(tool, { args, input, timeoutMs, debug }, signal)) {
        if (event.type === "result") {
          const { bytes, ...facts } = event.json;
          await writeFrame(socket, { type: "result", isError: event.isError, ...facts }, bytes);
        } else await writeFrame(socket, event);
      }
    };
    await call().catch(async (error: unknown) => {
      const didNotStart = this.connection.server.launch && asFailure(error).code === "unreachable";
      if (!didNotStart || !(await askSiblingsToYield(this.path, true))) throw error;
      await call();
    });
  }

  private async giveWay(socket: Socket, always: boolean): Promise<void> {
    const isOutdated = this.grant.isOutdated();
    // One that is busy ends after its last call.
    if (isOutdated) this.stopListening();
    if (this.callers.size > 0 || !(always || isOutdated)) return socket.close();
    this.stopListening();
    await this.connection.close();
    await writeFrame(socket, { type: "accepted" });
    this.finish();
  }

  /** Decides, after each change, whether to end now, later or not yet. */
  private review(): void {
    clearTimeout(this.idleTimer);
    if (this.running.size > 0) return;
    if (this.listener && this.callers.size > 0) return;
    const hasNothingToKeep = !this.listener || (this.calls > 0 && !this.connection.isConnected);
    this.idleTimer = setTimeout(() => this.end(), hasNothingToKeep ? 0 : this.keepAliveMs);
  }

  private stopListening(): void {
    this.listener?.close();
    this.listener = undefined;
  }

  private async end(): Promise<void> {
    this.stopListening();
    await this.connection.close();
    this.finish();
  }

  private status(): KeeperStatus {
    const { name, endpoint } = this.connection.server;
    return {
      pid: process.pid,
      project: this.project.root,
      server: name,
      login: endpoint && URL.canParse(endpoint.url) ? loginPath(endpoint.url) : undefined,
      calls: this.calls,
      running: this.running.size,
      idleSeconds: this.running.size > 0 ? 0 : Math.round((Date.now() - this.lastCallAt) / 1000),
    };
  }
}

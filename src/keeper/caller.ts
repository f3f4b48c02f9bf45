import { Buffer } from "node:buffer";
import { runtime } from "#runtime";
import type { CallEvent, Caller, CallRequest } from "../client/events.ts";
import { asFailure, cancelledAfterSending, Failure, MAY_HAVE_RUN, messageOf } from "../failure.ts";
import type { Project } from "../manifest/project.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { Tool } from "../manifest/types.ts";
import type { Socket } from "../runtime/types.ts";
import { ignore, onAbort } from "../streams/waiting.ts";
import { folderState, keeperFolder, socketPath } from "./address.ts";
import { type Frame, type Report, readFrames, writeFrame } from "./frames.ts";

const DEFAULT_KEEP_ALIVE_SECONDS = 600;
/** A keeper that is ending accepts nothing, and the call goes to its successor. */
const ATTEMPTS = 4;

interface Line {
  socket: Socket;
  reports: AsyncGenerator<Frame<Report>, undefined>;
}

export function keepAliveMs(): number {
  const text = process.env.TMCP_KEEP_ALIVE || String(DEFAULT_KEEP_ALIVE_SECONDS);
  if (/^\d*\.?\d+$/.test(text)) return Number(text) * 1000;
  throw new Failure("usage", `TMCP_KEEP_ALIVE is a number of seconds, or 0 to keep no connection, not "${text}".`);
}

/** Calls a server through its keeper, and in this process where no keeper can be had. */
export class KeptCaller implements Caller {
  private readonly server: ResolvedServer;
  private readonly project: Project;
  private readonly keepAliveMs: number;
  private readonly idle: Line[] = [];
  private starting: Promise<string | undefined> | undefined;
  private inProcess: Promise<Caller> | undefined;
  private path: string | undefined;
  private whyInProcess: string | undefined;

  constructor(server: ResolvedServer, project: Project, keepAlive: number) {
    this.server = server;
    this.project = project;
    this.keepAliveMs = keepAlive;
    if (keepAlive === 0) this.whyInProcess = "TMCP_KEEP_ALIVE is 0";
    if (process.env.CODEX_SANDBOX_NETWORK_DISABLED) this.whyInProcess = "the sandbox forbids sockets";
    // What the helper prints may change from one call to the next, and only running it would tell.
    if (server.endpoint?.helper) this.whyInProcess = "the server has a headersHelper";
  }

  async *call(tool: Tool, request: CallRequest, signal: AbortSignal): AsyncGenerator<CallEvent> {
    for (let attempt = 1; this.whyInProcess === undefined; attempt++) {
      const line = this.idle.pop() ?? (await this.connect());
      if (line && (yield* this.relay(line, tool, request, signal))) return;
      if (attempt >= ATTEMPTS && this.idle.length === 0) this.whyInProcess ??= "no keeper accepted the call";
    }
    if (request.debug) yield { type: "debug", message: `connecting in this process: ${this.whyInProcess}` };
    this.inProcess ??= import("../client/connection.ts").then(({ Connection }) => new Connection(this.server));
    yield* (await this.inProcess).call(tool, request, signal);
  }

  async close(): Promise<void> {
    for (const { socket } of this.idle.splice(0)) socket.close();
    await (await this.inProcess)?.close();
  }

  private async connect(): Promise<Line | undefined> {
    try {
      this.path ??= socketPath(this.project, this.server);
      const { path } = this;
      const state = folderState(keeperFolder());
      if (state === "unsafe") throw new Error(`${keeperFolder()} is not the user's own folder of mode 0700`);
      let socket = state === "private" ? await runtime.connect(path).catch(ignore) : undefined;
      if (!socket) {
        this.starting ??= import("./start.ts").then(({ startKeeper }) =>
          startKeeper(this.project, this.server.name, path),
        );
        this.whyInProcess ??= await this.starting.finally(() => {
          this.starting = undefined;
        });
        socket = this.whyInProcess === undefined ? await runtime.connect(path).catch(ignore) : undefined;
      }
      return socket && { socket, reports: readFrames<Report>(socket.chunks) };
    } catch (error) {
      this.whyInProcess = messageOf(error);
      return undefined;
    }
  }

  /** Returns false if the keeper did not take the call, which has then not run. */
  private async *relay(
    line: Line,
    tool: Tool,
    request: CallRequest,
    signal: AbortSignal,
  ): AsyncGenerator<CallEvent, boolean> {
    signal.throwIfAborted();
    const { args, ...settings } = request;
    // Closing the socket is what cancels the call.
    const stopListening = onAbort(signal, () => line.socket.close());
    let accepted = false;
    let finished = false;
    try {
      const order = { type: "call", alias: tool.alias, keepAliveMs: this.keepAliveMs, ...settings } as const;
      await writeFrame(line.socket, order, Buffer.from(args));
      for (let frame = await line.reports.next(); frame.value; frame = await line.reports.next()) {
        const { header, body } = frame.value;
        finished = header.type === "result" || header.type === "failure";
        if (header.type === "failure") throw new Failure(header.code, header.message, { detail: header.detail });
        if (header.type === "result") {
          const { longestKey, isPlain, isError } = header;
          yield { type: "result", json: { bytes: body, longestKey, isPlain }, isError };
          return true;
        }
        if (header.type === "accepted") accepted = true;
        else if (header.type !== "status") yield header;
      }
    } finally {
      stopListening();
      if (finished && !signal.aborted) this.idle.push(line);
      else line.socket.close();
    }
    if (signal.aborted) throw cancelledAfterSending(asFailure(signal.reason));
    if (!accepted) return false;
    throw new Failure(
      "disconnected",
      `The process that kept "${this.server.name}" connected ended during the call. ${MAY_HAVE_RUN}`,
    );
  }
}

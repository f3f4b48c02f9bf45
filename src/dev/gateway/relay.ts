import type { Buffer } from "node:buffer";
import { checkedInput } from "../../agent/call/options.ts";
import { requireTool } from "../../agent/find.ts";
import { Connection } from "../../client/connection.ts";
import { type CallRequest, GATEWAY_KEYS, type ResultEvent } from "../../client/events.ts";
import { ServerPool } from "../../client/pool.ts";
import { asFailure, Failure } from "../../failure.ts";
import { objectText } from "../../json/object-text.ts";
import { onOneLine } from "../../json/strings.ts";
import { isObject, type JsonObject } from "../../json/values.ts";
import type { Project } from "../../manifest/project.ts";
import type { Tool } from "../../manifest/types.ts";
import { watchProject } from "../../manifest/watch.ts";
import type { Terminal } from "../../output/terminal.ts";
import type { Audit, AuditEntry } from "./audit.ts";
import { asToolResult } from "./content.ts";
import { callerError, disclose, withoutCredentials } from "./disclosure.ts";
import { type Request, RpcError } from "./messages.ts";

export type SendProgress = (update: { progress: number; total?: number; message?: string }) => Promise<void>;

/** Takes callers' calls down the path that tmcp's own take. All that it throws is fit for a caller to see. */
export class Relay {
  private readonly currentProject: () => Project;
  private readonly audit: Audit;
  private readonly terminal: Terminal;
  private readonly pool = new ServerPool((server) => {
    const onDebug = this.terminal.debugging ? (message: string): void => this.terminal.debug(message) : undefined;
    return new Connection(server, { onDebug, guarded: true });
  });

  constructor(project: Project, audit: Audit, terminal: Terminal) {
    this.currentProject = watchProject(project);
    this.audit = audit;
    this.terminal = terminal;
  }

  project(): Project {
    try {
      return this.currentProject();
    } catch (error) {
      const failure = new Failure("setup", asFailure(error).message, { cause: error });
      throw disclose(failure, "read its manifest", this.terminal);
    }
  }

  /** The result's JSON, on one line. */
  async call(received: Request, sendProgress: SendProgress, signal: AbortSignal): Promise<Buffer> {
    const startedAt = performance.now();
    const { params } = received;
    const meta = isObject(params._meta) ? params._meta : {};
    const entry: AuditEntry = { alias: typeof params.name === "string" ? params.name : undefined, outcome: "ok" };
    try {
      const project = this.project();
      const { tool, request } = await prepare(project, entry, received, meta).catch((error: unknown) => {
        throw callerError(asFailure(error));
      });
      // Taken before the call, since its credentials may be replaced while it runs.
      const server = this.pool.serverFor(project, tool.server);
      const { json, isError } = await this.forward(project, tool, request, sendProgress, signal);
      if (isError) entry.outcome = "tool_error";
      const bytes = onOneLine(isError ? withoutCredentials(json.bytes, server) : json.bytes);
      const mayLackContent = tool.method !== undefined || server.entry.gateway;
      return mayLackContent && meta[GATEWAY_KEYS.verbatim] !== true ? asToolResult(bytes) : bytes;
    } catch (error) {
      const shown =
        error instanceof RpcError ? error : disclose(asFailure(error), `call ${entry.alias}`, this.terminal);
      entry.outcome = signal.aborted ? "cancelled" : shown.failure;
      throw shown;
    } finally {
      await this.audit.record(entry, performance.now() - startedAt);
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async forward(
    project: Project,
    tool: Tool,
    request: CallRequest,
    sendProgress: SendProgress,
    signal: AbortSignal,
  ): Promise<ResultEvent> {
    let result: ResultEvent | undefined;
    for await (const event of this.pool.call(project, tool, request, signal)) {
      if (event.type === "result") result = event;
      if (event.type !== "progress") continue;
      await sendProgress({ progress: event.progress, total: event.total, message: event.message });
    }
    return result as ResultEvent;
  }
}

/** Checks a call as tmcp does, since the caller may be anything. The arguments go into `entry` once they are sound. */
async function prepare(
  project: Project,
  entry: AuditEntry,
  { args: given, input }: Request,
  meta: JsonObject,
): Promise<{ tool: Tool; request: CallRequest }> {
  if (entry.alias === undefined) throw new Failure("usage", 'A call needs an alias as its "name".');
  const args = argumentText(given);
  entry.args = args;
  const tool = await requireTool(project, entry.alias);
  const timeoutMs = meta[GATEWAY_KEYS.timeoutMs];
  if (timeoutMs !== undefined && !(typeof timeoutMs === "number" && timeoutMs > 0)) {
    throw new Failure("usage", `"${GATEWAY_KEYS.timeoutMs}" must be a positive number.`);
  }
  return { tool, request: { args, timeoutMs, input: input === undefined ? undefined : checkedInput(input) } };
}

function argumentText(given: Buffer | undefined): string {
  try {
    return given === undefined || given.toString("latin1", 0, 4) === "null" ? "{}" : objectText(given);
  } catch {
    throw new Failure("usage", 'The "arguments" of a call must be a JSON object. Nothing ran.');
  }
}

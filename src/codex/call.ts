import { resolve } from "node:path";
import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/sdk/types";
import { messageOf } from "../failure.ts";
import { buildArgv, dropPinned } from "./argv.ts";
import { withAttachments } from "./attachments.ts";
import { confine } from "./boundary.ts";
import type { Log } from "./log.ts";
import { parseCall } from "./parameters.ts";
import { type SendProgress, startProgress } from "./progress.ts";
import { errorResult, runResult } from "./result.ts";
import { runCodex } from "./run.ts";
import type { Settings } from "./settings.ts";

export interface CallContext {
  settings: Settings;
  log: Log;
  signal: AbortSignal;
  sendProgress: SendProgress;
}

/** One call from start to end. Every failure is a result, because clients show only results to their model. */
export async function callTool(params: CallToolRequest["params"], context: CallContext): Promise<CallToolResult> {
  const { settings, log, signal } = context;
  const progress = startProgress(context.sendProgress, log);
  try {
    const { kept, ignored } = dropPinned(parseCall(params.name, params.arguments ?? {}), settings);
    const call = settings.boundary ? confine(kept, settings.boundary) : kept;
    const { prompt, env, thread_id: threadId, timeout_seconds: timeoutSeconds = settings.timeoutSeconds } = call;

    const run = await withAttachments(call, resolve(settings.directory, call.cd ?? "."), (prepared) => {
      const argv = buildArgv(prepared, settings);
      log("info", `running ${JSON.stringify(argv)} with a timeout of ${timeoutSeconds}s`);
      return runCodex({ argv, prompt, env, threadId, timeoutSeconds, signal, onWork: progress.report });
    });
    if (run.interruption) log("warning", run.interruption);
    return runResult(run, ignored);
  } catch (error) {
    return errorResult(messageOf(error));
  } finally {
    progress.stop();
  }
}

import type { Buffer } from "node:buffer";
import { runtime } from "#runtime";
import type { Outcome } from "../../cli/command.ts";
import type { ServerPool } from "../../client/pool.ts";
import { Failure, type FailureCode } from "../../failure.ts";
import { skipSpace } from "../../json/bytes.ts";
import type { Project } from "../../manifest/project.ts";
import { watchProject } from "../../manifest/watch.ts";
import type { Presentation } from "../../output/present.ts";
import type { Terminal } from "../../output/terminal.ts";
import { readLines } from "../../streams/lines.ts";
import { MessageTooLargeError } from "../../streams/message-buffer.ts";
import { ignore, onAbort, unlessAborted } from "../../streams/waiting.ts";
import { parseArguments } from "../arguments/read.ts";
import { requireTool } from "../find.ts";
import { readBatchLine } from "./batch-line.ts";
import type { CallSettings } from "./options.ts";
import { type PreparedCall, perform } from "./perform.ts";

interface Batch {
  project: Project;
  pool: ServerPool;
  jobs: number;
  settings: CallSettings;
  presentation: Presentation;
  terminal: Terminal;
  signal: AbortSignal;
}

/** Runs each line of stdin as it arrives. The outcome is that of the first line to have failed. */
export async function runBatch({
  project: first,
  pool,
  jobs,
  settings,
  presentation,
  terminal,
  signal,
}: Batch): Promise<Outcome> {
  const currentProject = watchProject(first);
  const stop = new AbortController();
  onAbort(signal, () => stop.abort(signal.reason));
  const running = new Map<AbortController, Promise<void>>();
  onAbort(stop.signal, () => {
    for (const call of running.keys()) call.abort(stop.signal.reason);
  });
  let firstFailure: { number: number; code: FailureCode } | undefined;
  let onFreeJob: () => void = ignore;

  const runLine = async (bytes: Buffer, number: number, cancel: AbortSignal): Promise<void> => {
    const line = readBatchLine(bytes, number, terminal.maxLine);
    const prepare = async (): Promise<PreparedCall> => {
      const { alias, args: given, input = settings.input } = line.call();
      const project = currentProject();
      const tool = await requireTool(project, alias);
      const args = given ? parseArguments(given, "The args", tool) : "{}";
      return { tool, events: pool.call(project, tool, { ...settings, args, input }, cancel) };
    };
    const layout = { ...presentation.layout, id: line.id };
    const code = await perform(prepare, terminal, { ...presentation, format: "ndjson", layout });
    if (code && number < (firstFailure?.number ?? Number.POSITIVE_INFINITY)) firstFailure = { number, code };
  };

  let number = 0;
  try {
    for await (const bytes of linesOfStdin(stop.signal)) {
      number++;
      if (skipSpace(bytes, 0) === bytes.length) continue;
      const call = new AbortController();
      const done = runLine(bytes, number, call.signal)
        .catch((error: unknown) => stop.abort(error))
        .then(() => {
          running.delete(call);
          onFreeJob();
        });
      running.set(call, done);
      if (running.size >= jobs) {
        await new Promise<void>((resolve) => {
          onFreeJob = resolve;
        });
      }
    }
  } catch (error) {
    if (!(error instanceof MessageTooLargeError)) throw error;
    throw new Failure("setup", `Line ${number + 1} of the batch, and those after it, were not sent: ${error.message}.`);
  } finally {
    await Promise.all(running.values());
  }
  stop.signal.throwIfAborted();
  return firstFailure?.code;
}

async function* linesOfStdin(signal: AbortSignal): AsyncGenerator<Buffer> {
  const arrivals = readLines(runtime.stdin());
  for (
    let next = await unlessAborted(arrivals.next(), signal);
    !next.done;
    next = await unlessAborted(arrivals.next(), signal)
  ) {
    for (const line of next.value) {
      signal.throwIfAborted();
      yield line;
    }
  }
}

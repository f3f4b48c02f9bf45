import { type ChildProcessWithoutNullStreams as Child, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, systemCode } from "../failure.ts";
import { readLines } from "./lines.ts";
import { stopGroup } from "./stop.ts";
import { emptyTurn, keepEnd, MAX_EVENT_LENGTH, recordLine, type Turn } from "./turn.ts";

/** How long to wait for the end of Codex's output, since a process it left behind can hold the pipes open. */
const DRAIN_MS = 2000;

export interface RunRequest {
  argv: [string, ...string[]];
  prompt: string;
  env: Record<string, string> | undefined;
  /** The thread that Codex must report, for a reply. */
  threadId: string | undefined;
  timeoutSeconds: number;
  signal: AbortSignal;
  onWork(description: string): void;
}

export interface Run {
  argv: string[];
  turn: Turn;
  stderr: string;
  /** Negative for a signal. Absent if Codex never started or never ended. */
  returnCode?: number;
  /** Why Codex did not run to its own end. */
  interruption?: string;
}

export async function runCodex(request: RunRequest): Promise<Run> {
  const run: Run = { argv: request.argv, turn: emptyTurn(), stderr: "" };
  if (request.signal.aborted) return { ...run, interruption: "cancelled" };
  const [command, ...args] = request.argv;
  try {
    const child = spawn(command, args, { env: { ...process.env, ...request.env }, detached: true });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    await supervise(child, child.pid, request, run);
  } catch (error) {
    const advice = "Install it with `npm install -g @openai/codex`, or set CODEX_CMD to the path of its executable.";
    const code = systemCode(error);
    const isMissing = code === "ENOENT" || code === "EACCES";
    run.interruption = `could not run ${command} (${code ?? messageOf(error)}).${isMissing ? ` ${advice}` : ""}`;
  }
  return run;
}

async function supervise(child: Child, pid: number, request: RunRequest, run: Run): Promise<void> {
  let interrupt: (reason: string) => void = () => {};
  const interrupted = new Promise<void>((resolve) => {
    interrupt = (reason) => {
      run.interruption ??= reason;
      resolve();
    };
  });
  const exited = new Promise<void>((resolve) => {
    child.on("exit", (code, signal) => {
      run.returnCode = signal ? -constants.signals[signal] : (code ?? undefined);
      resolve();
    });
  });
  const timer = setTimeout(() => interrupt(`timeout after ${request.timeoutSeconds}s`), request.timeoutSeconds * 1000);
  request.signal.addEventListener("abort", () => interrupt("cancelled"));

  const reading = Promise.allSettled([readEvents(child, request, run.turn, interrupt), readStderr(child, run)]);
  // Codex may exit without reading its prompt, and then its exit code tells the story.
  child.stdin.on("error", () => {});
  child.stdin.end(request.prompt);

  await Promise.race([exited, interrupted]);
  clearTimeout(timer);
  await stopGroup(pid);
  await Promise.race([Promise.all([exited, reading]), sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
}

async function readEvents(child: Child, request: RunRequest, turn: Turn, interrupt: (reason: string) => void) {
  const expected = request.threadId?.toLowerCase();
  for await (const line of readLines(child.stdout.setEncoding("utf8"), MAX_EVENT_LENGTH)) {
    const work = recordLine(turn, line);
    if (expected && turn.threadId && turn.threadId !== expected) {
      turn.threadId = undefined;
      return interrupt(`Codex did not resume thread ${expected}, so it was stopped.`);
    }
    if (work) request.onWork(work);
  }
}

async function readStderr(child: Child, run: Run): Promise<void> {
  for await (const text of child.stderr.setEncoding("utf8")) run.stderr = keepEnd(run.stderr + text);
}

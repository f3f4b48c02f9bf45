import { statSync } from "node:fs";
import { runtime } from "#runtime";
import { Failure, messageOf, systemCode } from "../failure.ts";
import type { LocalServer } from "../manifest/resolve.ts";
import { signalGroup } from "../process-group.ts";
import type { Child } from "../runtime/types.ts";
import { readWhole } from "../streams/message-buffer.ts";
import { ignore, sleep, within } from "../streams/waiting.ts";

const INPUT_GRACE_MS = 700;
const TERM_GRACE_MS = 800;
const POLL_MS = 5;
/** How long the exit status and the last of stderr may lag behind the end of stdout. */
export const LAST_WORDS_MS = 250;
const TAIL_CHARACTERS = 8192;
const TAIL_LINES = 10;

export type Trace = (describe: () => string) => void;

/** A stdio server's process group, from its start to its end. It needs no SDK, so it can start while that loads. */
export class ServerProcess {
  readonly child: Child;
  private readonly stderrRead: Promise<void>;
  private stderrTail = "";
  private guard: Child | undefined;
  private stopping: Promise<void> | undefined;
  private endGrace: () => void = ignore;

  static async start({ name, launch }: LocalServer, trace: Trace, guarded: boolean): Promise<ServerProcess> {
    const { command, args, cwd, env, inherited } = launch;
    trace(() => `starting ${[command, ...args].join(" ")}`);
    try {
      const child = await runtime.spawnPiped([command, ...args], { cwd, env: { ...inherited, ...env } });
      const started = new ServerProcess(child, trace);
      if (guarded) started.guard = await startGuard(child.pid).catch(ignore);
      return started;
    } catch (error) {
      const detail = startProblem(error, command, cwd);
      throw new Failure("unreachable", `The server "${name}" could not be started.`, { detail });
    }
  }

  constructor(child: Child, trace: Trace) {
    this.child = child;
    this.stderrRead = this.readStderr(trace).catch(ignore);
  }

  /** How it ended, for a process that has closed its output. */
  async ending(): Promise<string> {
    const [exit] = await Promise.all([
      within(LAST_WORDS_MS, this.child.exited),
      within(LAST_WORDS_MS, this.stderrRead),
    ]);
    if (!exit) return "closed its output";
    return exit.signal ? `was killed by ${exit.signal}` : `exited with status ${exit.code}`;
  }

  lastWords(): string | undefined {
    // The first line of a full tail may begin inside a secret, which could then not be recognised.
    const whole = this.stderrTail.length < TAIL_CHARACTERS ? this.stderrTail : this.stderrTail.replace(/^\S*/, "");
    const lines = whole.split("\n").filter((line) => line.trim() !== "");
    return lines.length === 0 ? undefined : `Its last lines on stderr:\n  ${lines.slice(-TAIL_LINES).join("\n  ")}`;
  }

  /** Closes its input, then signals whatever is left of its group, within two seconds. */
  stop(): Promise<void> {
    this.stopping ??= this.endGroup().then(() => {
      this.guard?.write("\n");
      this.guard?.endInput();
    });
    return this.stopping;
  }

  /** For a server that is waiting for an answer which can no longer reach it. */
  hurry(): void {
    this.endGrace();
  }

  private async endGroup(): Promise<void> {
    const hurried = new Promise<void>((resolve) => {
      this.endGrace = resolve;
    });
    this.child.endInput();
    await within(INPUT_GRACE_MS, Promise.race([this.child.exited, hurried]));
    if (!signalGroup(this.child.pid, "SIGTERM")) return;
    const deadline = performance.now() + TERM_GRACE_MS;
    while (signalGroup(this.child.pid, 0) && performance.now() < deadline) await sleep(POLL_MS);
    if (signalGroup(this.child.pid, "SIGKILL")) await within(LAST_WORDS_MS, this.child.exited);
  }

  private async readStderr(trace: Trace): Promise<void> {
    const decoder = new TextDecoder();
    let untraced = "";
    for await (const chunk of this.child.stderr) {
      const text = decoder.decode(chunk, { stream: true });
      this.stderrTail = (this.stderrTail + text).slice(-TAIL_CHARACTERS);
      // Only whole lines are traced, so that no secret is cut in two.
      const lines = (untraced + text).split("\n");
      untraced = (lines.pop() as string).slice(-TAIL_CHARACTERS);
      for (const line of lines) trace(() => `stderr: ${line}`);
    }
  }
}

/** A shell that waits for our word. If its input ends without one we were killed, and it ends the server's group. */
async function startGuard(group: number): Promise<Child> {
  const script = 'read -r _ || { sleep 0.5; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }';
  const guard = await runtime.spawnPiped(["/bin/sh", "-c", script, "tmcp-guard", String(group)], {
    cwd: "/",
    env: { PATH: process.env.PATH },
  });
  // Reading them to their end is what closes them.
  for (const output of [guard.stdout, guard.stderr]) readWhole(output).catch(ignore);
  return guard;
}

function startProblem(error: unknown, command: string, cwd: string): string {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return `Its directory ${cwd} does not exist.`;
  const code = systemCode(error);
  if (code === "ENOENT")
    return `The command ${command} was not found. Install it or correct it; a changed config needs tmcp-dev init.`;
  if (code === "EACCES") return `The command ${command} is not executable. Check its permissions.`;
  return `${command}: ${messageOf(error)}`;
}

import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { runtime } from "#runtime";
import type { Project } from "../manifest/project.ts";
import type { Exit } from "../runtime/types.ts";
import { ignore, sleep } from "../streams/waiting.ts";
import { folderState } from "./address.ts";

const READY_MS = 15_000;
const POLL_MS = 2;

/** Starts a keeper and waits until it, or one that another caller started, listens. Otherwise it says why not. */
export async function startKeeper({ directory }: Project, server: string, path: string): Promise<string | undefined> {
  if (endsWithTheCommand()) return "this sandbox ends background processes with the command";
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (folderState(dirname(path)) !== "private") return `${dirname(path)} is not private`;
  let exit: Exit | undefined;
  const env = { ...process.env, TMCP_INTERNAL: "keeper" };
  runtime.spawnDetached([...runtime.selfCommand(), "--", server, path], { cwd: directory, env }).then(
    (ended) => (exit = ended),
    () => (exit = { code: 1, signal: null }),
  );
  for (const deadline = performance.now() + READY_MS; performance.now() < deadline; await sleep(POLL_MS)) {
    // Status 0 means that it gave way to another, and a signal that it was killed: both are worth another attempt.
    if (exit) return exit.code ? "the keeper could not start" : undefined;
    const socket = await runtime.connect(path).catch(ignore);
    socket?.close();
    if (socket) return undefined;
  }
  return "the keeper did not start in time";
}

/** Codex gives each command a PID namespace. A keeper there would die under the calls of other commands. */
function endsWithTheCommand(): boolean {
  try {
    return readFileSync("/proc/1/cmdline", "latin1").includes("codex-linux-sandbox");
  } catch {
    return false;
  }
}

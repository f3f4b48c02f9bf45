// Serves Deno too, through its node: modules.

import { Buffer } from "node:buffer";
import { type ChildProcess, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createConnection, createServer, type Socket as NetSocket } from "node:net";
import { ignore } from "../streams/waiting.ts";
import { threadedWrite } from "./threaded-write.ts";
import type { Child, Exit, Runtime, Socket, SpawnOptions } from "./types.ts";

/**
 * A child's "pipe" is a socket pair here, over which most servers get no data in Codex's sandbox.
 * `cat` on either side gives them real pipes. The shell lets go of ours, so that a server's end shows as one.
 */
const THROUGH_REAL_PIPES = 'exec 3<&0; cat <&3 2>&- | "$@" 3<&- | cat 3<&- & exec <&- >&- 2>&- 3<&-; wait';

export const runtime: Runtime = {
  executable: undefined,
  selfCommand() {
    const interpreter = process.versions.deno ? ["run", "-A"] : process.execArgv;
    return [process.execPath, ...interpreter, process.argv[1] ?? ""];
  },
  spawnPiped,
  async spawnDetached([file = "", ...args], options) {
    const child = spawn(file, args, { ...options, detached: true, stdio: "ignore" });
    await once(child, "spawn");
    return exitOf(child);
  },
  async connect(path) {
    const socket = createConnection(path);
    await once(socket, "connect");
    return wrap(socket);
  },
  async listen(path, accept) {
    const server = createServer((socket) => accept(wrap(socket)));
    await once(server.listen(path), "listening");
    return { close: () => server.close() };
  },
  fetch: (url, init) => fetch(url, init),
  preconnect: ignore,
  allocateLarge: (size) => Buffer.allocUnsafeSlow(size),
  release: ignore,
  collectGarbage: ignore,
  widenPipe: ignore,
  write,
  stdin: () => process.stdin,
  sha256: (text) => createHash("sha256").update(text).digest("hex"),
};

async function spawnPiped(argv: string[], options: SpawnOptions): Promise<Child> {
  const sandboxed = process.env.CODEX_SANDBOX_NETWORK_DISABLED !== undefined;
  const [file = "", ...args] = sandboxed ? ["/bin/sh", "-c", THROUGH_REAL_PIPES, "sh", ...argv] : argv;
  const child = spawn(file, args, { ...options, detached: true });
  const exited = exitOf(child);
  await once(child, "spawn");
  child.stdin.on("error", ignore);
  return {
    pid: child.pid as number,
    stdout: child.stdout,
    stderr: child.stderr,
    exited,
    write: (text) => child.stdin.write(text),
    // Closing, unlike a shutdown, is allowed in the sandbox.
    endInput: () => child.stdin.write("", () => child.stdin.destroy()),
  };
}

interface DenoStream {
  write(bytes: Uint8Array): Promise<number>;
}

async function write(descriptor: number, bytes: Buffer): Promise<number> {
  // Deno's fs.write blocks.
  const deno = (globalThis as { Deno?: { stdout: DenoStream; stderr: DenoStream } }).Deno;
  if (deno) return (descriptor === 1 ? deno.stdout : deno.stderr).write(bytes);
  process.on("exit", dieBySignal);
  return threadedWrite(descriptor, bytes).finally(() => process.off("exit", dieBySignal));
}

/** Node's exit would wait for a write that a stalled reader blocks. To a shell, the signal gives the same status. */
function dieBySignal(code: number): void {
  const signal = code === 130 ? "SIGINT" : "SIGTERM";
  process.removeAllListeners(signal).kill(process.pid, signal);
}

function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => child.once("exit", (code, signal) => resolve({ code, signal })));
}

function wrap(socket: NetSocket): Socket {
  socket.on("error", ignore);
  return {
    chunks: untilClosed(socket),
    write: (bytes) => new Promise((resolve) => socket.write(bytes, () => resolve())),
    close: () => socket.destroy(),
  };
}

async function* untilClosed(socket: NetSocket): AsyncGenerator<Buffer> {
  try {
    yield* socket;
  } catch {
    // A reset is how the other side's death shows.
  }
}

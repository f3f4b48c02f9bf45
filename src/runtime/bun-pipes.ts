import { closeSync } from "node:fs";
import { ignore } from "../streams/waiting.ts";
import { realPipe } from "./bun-libc.ts";
import type { Child, Exit, SpawnOptions } from "./types.ts";

export function spawnPiped(argv: string[], options: SpawnOptions): Child {
  const [input, output, errors] = [realPipe(), realPipe(), realPipe()];
  let child: Bun.Subprocess;
  try {
    child = Bun.spawn(argv, { ...options, detached: true, stdio: [input.read, output.write, errors.write] });
  } catch (error) {
    for (const descriptor of [input.write, output.read, errors.read]) closeSync(descriptor);
    throw error;
  } finally {
    for (const descriptor of [input.read, output.write, errors.write]) closeSync(descriptor);
  }
  const writer = Bun.file(input.write).writer();
  let ended = false;
  return {
    pid: child.pid,
    stdout: readPipe(output.read),
    stderr: readPipe(errors.read),
    exited: exitOf(child),
    write(text) {
      if (!ended) attempt(() => Promise.all([writer.write(text), writer.flush()]));
    },
    endInput() {
      if (ended) return;
      ended = true;
      attempt(() => writer.end()).then(() => closeSync(input.write));
    },
  };
}

export function spawnDetached(argv: string[], options: SpawnOptions): Promise<Exit> {
  return exitOf(Bun.spawn(argv, { ...options, detached: true, stdio: ["ignore", "ignore", "ignore"] }));
}

async function attempt(action: () => unknown): Promise<void> {
  await (async () => action())().catch(ignore);
}

async function exitOf(child: Bun.Subprocess): Promise<Exit> {
  await child.exited;
  return { code: child.exitCode, signal: child.signalCode === null ? null : String(child.signalCode) };
}

async function* readPipe(descriptor: number): AsyncGenerator<Uint8Array> {
  try {
    yield* Bun.file(descriptor).stream();
  } finally {
    closeSync(descriptor);
  }
}

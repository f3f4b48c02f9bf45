import { allocateLarge } from "./bun-libc.ts";
import { connect, listen } from "./bun-sockets.ts";
import type { Runtime } from "./types.ts";

const isCompiled = Bun.main.startsWith("/$bunfs/");

export const runtime: Runtime = {
  executable: isCompiled ? process.execPath : undefined,
  selfCommand: () => (isCompiled ? [process.execPath] : [process.execPath, Bun.main]),
  spawnPiped: async (argv, options) => (await import("./bun-pipes.ts")).spawnPiped(argv, options),
  spawnDetached: async (argv, options) => (await import("./bun-pipes.ts")).spawnDetached(argv, options),
  connect,
  listen,
  fetch: (url, init) => fetch(url, { ...init, timeout: false } as RequestInit),
  allocateLarge,
  release: (chunk) => (chunk.buffer as ArrayBuffer).transfer(0),
  stdin: () => Bun.stdin.stream(),
  sha256: (text) => new Bun.CryptoHasher("sha256").update(text).digest("hex"),
};

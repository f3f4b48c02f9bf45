import { allocateLarge, widenPipe } from "./bun-libc.ts";
import { connect, listen } from "./bun-sockets.ts";
import { write } from "./bun-write.ts";
import type { Runtime } from "./types.ts";

const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
const isCompiled = Bun.main.startsWith("/$bunfs/");

export const runtime: Runtime = {
  executable: isCompiled ? process.execPath : undefined,
  selfCommand: () => (isCompiled ? [process.execPath] : [process.execPath, Bun.main]),
  spawnPiped: async (argv, options) => (await import("./bun-pipes.ts")).spawnPiped(argv, options),
  spawnDetached: async (argv, options) => (await import("./bun-pipes.ts")).spawnDetached(argv, options),
  connect,
  listen,
  fetch: (url, init) => fetch(url, { ...init, timeout: false } as RequestInit),
  preconnect(url) {
    // It knows nothing of proxies, and would go around one.
    const hasProxy = PROXY_VARIABLES.some((name) => process.env[name] || process.env[name.toLowerCase()]);
    try {
      if (!hasProxy) fetch.preconnect(url);
    } catch {
      // The request itself will say what is wrong with the URL.
    }
  },
  allocateLarge,
  widenPipe,
  write,
  release: (chunk) => (chunk.buffer as ArrayBuffer).transfer(0),
  collectGarbage: () => Bun.gc(false),
  stdin: () => Bun.stdin.stream(),
  sha256: (text) => new Bun.CryptoHasher("sha256").update(text).digest("hex"),
};

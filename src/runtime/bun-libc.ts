import type { Library } from "bun:ffi";
import { Buffer } from "node:buffer";

// musl answers to glibc's name too.
const LIBC = process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6";
const FUNCTIONS = {
  pipe: { args: ["ptr"], returns: "int" },
  fcntl: { args: ["int", "int", "int"], returns: "int" },
  poll: { args: ["ptr", "usize", "int"], returns: "int" },
  madvise: { args: ["ptr", "usize", "int"], returns: "int" },
} as const;
const HUGE_PAGE_BYTES = 2 * 1024 * 1024;
const MADV_HUGEPAGE = 14;
const F_SETPIPE_SZ = 1031;
const POLLOUT = 4;
/** The room that a pipe has at least when it polls as writable. */
const PIPE_BUF = process.platform === "linux" ? 4096 : 512;
/** The most that Linux allows by default. */
const WIDE_PIPE_BYTES = 1024 * 1024;

/** Required and not imported, so that a command which needs no C function does not pay for it. */
const ffi = (): typeof import("bun:ffi") => require("bun:ffi");

let library: Library<typeof FUNCTIONS> | undefined;
function libc(): Library<typeof FUNCTIONS>["symbols"] {
  library ??= ffi().dlopen(LIBC, FUNCTIONS);
  return library.symbols;
}

/** Bun's own "pipe" is a socket pair, which Codex's sandbox forbids it to write to. */
export function realPipe(): { read: number; write: number } {
  const ends = new Int32Array(2);
  if (libc().pipe(ends) !== 0) throw new Error("no pipe could be opened");
  return { read: ends[0] as number, write: ends[1] as number };
}

/** A wider pipe wakes its reader less often. For anything but a pipe on Linux this does nothing. */
export function widenPipe(descriptor: number): void {
  if (process.platform === "linux") libc().fcntl(descriptor, F_SETPIPE_SZ, WIDE_PIPE_BYTES);
}

/** Whether a write of this size is sure not to block. */
export function hasRoom(descriptor: number, size: number): boolean {
  // A struct pollfd: the descriptor, and then the events to ask for in the low half of the next word.
  return size <= PIPE_BUF && libc().poll(Int32Array.of(descriptor, POLLOUT), 1, 0) === 1;
}

/** Faulting in a large message's pages one by one takes longer than receiving it, so Linux is asked for huge ones. */
export function allocateLarge(size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(size);
  if (process.platform !== "linux") return bytes;
  const { ptr } = ffi();
  const skipped = HUGE_PAGE_BYTES - (ptr(bytes) % HUGE_PAGE_BYTES);
  libc().madvise(ptr(bytes, skipped), size - skipped, MADV_HUGEPAGE);
  return bytes;
}

import type { Buffer } from "node:buffer";
import { writeSync } from "node:fs";
import { hasRoom } from "./bun-libc.ts";
import { threadedWrite } from "./threaded-write.ts";

/** Signals are handled only while something is waited for, so one write in this many waits. */
const WAIT_EVERY = 64;
let writes = 0;

/** Writes at once when that cannot block, since a thread's round trip would be a fifth of each call in a batch. */
export async function write(descriptor: number, bytes: Buffer): Promise<number> {
  const isDirect = writes++ % WAIT_EVERY !== 0 && hasRoom(descriptor, bytes.length);
  return isDirect ? writeSync(descriptor, bytes) : threadedWrite(descriptor, bytes);
}

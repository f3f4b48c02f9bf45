import { runtime } from "#runtime";
import { MIB } from "../limits.ts";

const COLLECT_BYTES = 2 * MIB;

let pendingBytes = 0;

/**
 * For a loop over a large text that has just dropped about this many bytes. A collector lets garbage grow as large as
 * the text's own memory, and filling fresh pages with it takes longer than collecting does.
 */
export function noteGarbage(bytes: number): void {
  pendingBytes += bytes;
  if (pendingBytes < COLLECT_BYTES) return;
  pendingBytes = 0;
  runtime.collectGarbage();
}

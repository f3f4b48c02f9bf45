import { randomUUID } from "node:crypto";
import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { Failure, messageOf } from "../failure.ts";

/** A kill at any moment leaves the old file or the new one. A link stays a link, and a file keeps its mode. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  const finalMode = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
  try {
    mkdirSync(dirname(target), { recursive: true });
    const descriptor = openSync(draft, "wx", finalMode);
    try {
      writeFileSync(descriptor, content);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    if (finalMode !== undefined) chmodSync(draft, finalMode);
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new Failure("setup", `Cannot write ${path}, which is unchanged: ${messageOf(error)}.`, { cause: error });
  }
}

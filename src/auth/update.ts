import { Buffer } from "node:buffer";
import {
  closeSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { withLock } from "../lock.ts";
import { type Login, loginPath } from "./store.ts";

const RESERVED_BYTES = 64 * 1024;

/**
 * Runs `update` while holding the login's lock, and stores what it returns.
 * The room for the new file is taken first, so a full or read-only disk fails before any token is spent.
 */
export async function updateLogin(url: string, update: () => Promise<Login | undefined>): Promise<void> {
  const path = loginPath(url);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${crypto.randomUUID()}`;
  const descriptor = openSync(draft, "wx", 0o600);
  try {
    writeFileSync(descriptor, " ".repeat(RESERVED_BYTES));
    await withLock(path, async () => {
      const login = await update();
      if (!login) return;
      // Deno ignores the position 0 when it is given a string.
      const bytes = Buffer.from(`${JSON.stringify(login, null, 2)}\n`);
      ftruncateSync(descriptor, writeSync(descriptor, bytes, 0, bytes.length, 0));
      fsyncSync(descriptor);
      renameSync(draft, path);
    });
  } finally {
    closeSync(descriptor);
    rmSync(draft, { force: true });
  }
}

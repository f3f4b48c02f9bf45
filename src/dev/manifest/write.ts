import { Buffer } from "node:buffer";
import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Failure, messageOf, systemCode } from "../../failure.ts";
import { readTextFile } from "../../json/file.ts";
import { MAX_FILE_BYTES, MIB } from "../../limits.ts";
import { withLock } from "../../lock.ts";
import { MANIFEST_PATH, type Manifest, SECRETS_PATH } from "../../manifest/types.ts";
import { readSecrets } from "../../manifest/variables.ts";
import { writeAtomically } from "../atomic-file.ts";

/** The secrets, and what a killed run may leave behind. */
export const IGNORED = [basename(SECRETS_PATH), "*.tmp", "*.lock"];
export const IGNORE_PATH = join(dirname(SECRETS_PATH), ".gitignore");

/** Runs a read, change and write of the manifest while no other tmcp-dev does. */
export async function whileLocked<Value>(root: string, change: () => Value): Promise<Value> {
  const path = join(root, MANIFEST_PATH);
  try {
    mkdirSync(dirname(path), { recursive: true });
    return await withLock(path, change);
  } catch (error) {
    if (systemCode(error) === undefined || error instanceof Failure) throw error;
    throw new Failure("setup", `Cannot write in ${dirname(path)}: ${messageOf(error)}.`, { cause: error });
  }
}

export function writeManifest(path: string, manifest: Manifest): void {
  const text = `${JSON.stringify(manifest, null, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    throw new Failure(
      "setup",
      `The manifest would pass the limit of ${MAX_FILE_BYTES / MIB} MiB. Choose servers with --server.`,
    );
  }
  writeAtomically(path, text);
}

export function writeSecrets(root: string, secrets: Record<string, string>): void {
  const ignorePath = join(root, IGNORE_PATH);
  const ignored = readTextFile(ignorePath) ?? "";
  const missing = IGNORED.filter((pattern) => !ignored.split(/\r?\n/).includes(pattern));
  if (missing.length > 0) writeAtomically(ignorePath, `${ignored.replace(/(?<=.)$/, "\n")}${missing.join("\n")}\n`);
  if (isDeepStrictEqual(secrets, readSecrets(root))) return;
  const sorted = Object.entries(secrets).sort(([a], [b]) => (a < b ? -1 : 1));
  writeAtomically(join(root, SECRETS_PATH), `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`, 0o600);
}

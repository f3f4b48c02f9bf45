import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { definitionOf } from "../client/identity.ts";
import { NETWORK_BASELINE } from "../manifest/environment.ts";
import type { Project } from "../manifest/project.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import { VERSION } from "../version.ts";

/** A socket's path may have about 100 bytes, and its name takes 39. */
const LONGEST_FOLDER = 60;

export function keeperFolder(): string {
  const name = `tmcp-${process.getuid?.()}`;
  const folder = join(process.env.XDG_RUNTIME_DIR || process.env.TMPDIR || "/tmp", name);
  return folder.length <= LONGEST_FOLDER ? folder : join("/tmp", name);
}

/** Whoever controls the folder could stand in for a keeper, and would see every argument. */
export function folderState(folder: string): "private" | "missing" | "unsafe" {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats) return "missing";
  return stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o777) === 0o700
    ? "private"
    : "unsafe";
}

/** Named for all that shapes the connection, so that a changed command or token never meets a stale server. */
export function socketPath({ directory, pin }: Project, server: ResolvedServer): string {
  const ambient = server.endpoint
    ? [...NETWORK_BASELINE, "HOME", "XDG_STATE_HOME"].map((name) => process.env[name])
    : [];
  // A folder that was removed and made again is another folder to the server that runs in it.
  const identity = JSON.stringify([VERSION, pin, ambient, statSync(directory).ino]) + definitionOf(server);
  const family = runtime.sha256(JSON.stringify([directory, server.name])).slice(0, 10);
  return join(keeperFolder(), `${family}-${runtime.sha256(family + identity).slice(0, 22)}.sock`);
}

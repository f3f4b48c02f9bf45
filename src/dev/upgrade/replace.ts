import type { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure, messageOf } from "../../failure.ts";
import { writeAtomically } from "../atomic-file.ts";

const TRIAL_MS = 60_000;

/** Replaces executables of one folder, each in one step, and none before all have been fetched and tried. */
export async function replaceExecutables(
  paths: Map<string, string>,
  fetchRole: (role: string) => Promise<Buffer>,
): Promise<void> {
  const [first = ""] = paths.values();
  const stage = createStage(dirname(first));
  try {
    for (const role of paths.keys()) {
      writeAtomically(join(stage, role), await fetchRole(role), 0o755);
      tryRunning(join(stage, role));
    }
    for (const [role, path] of paths) moveIntoPlace(join(stage, role), path);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

/** Inside the folder, because only a move within one file system is atomic. */
function createStage(folder: string): string {
  try {
    return mkdtempSync(join(folder, ".tmcp-install."));
  } catch (error) {
    throw new Failure("setup", `Cannot write to ${folder}. Run the upgrade as the user who owns it.`, { cause: error });
  }
}

function tryRunning(path: string): void {
  const { status, stderr, error } = spawnSync(path, ["--version"], { encoding: "utf8", timeout: TRIAL_MS });
  if (status === 0) return;
  throw new Failure("setup", `The new ${basename(path)} does not run here. Nothing was changed.`, {
    detail: error?.message ?? stderr.trim(),
  });
}

function moveIntoPlace(staged: string, path: string): void {
  try {
    renameSync(staged, path);
  } catch (error) {
    throw new Failure("setup", `Cannot replace ${path}: ${messageOf(error)}. Correct that and upgrade again.`);
  }
}

import { lstatSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Failure } from "../failure.ts";
import { MANIFEST_PATH } from "./types.ts";

/** The nearest directory, from `start` upwards, that holds a manifest. */
export function findProjectRoot(start: string): string | undefined {
  for (let directory = start; ; directory = dirname(directory)) {
    const path = join(directory, MANIFEST_PATH);
    if (exists(path)) {
      if (directory !== start) refuseStranger(path, start);
      return directory;
    }
    if (dirname(directory) === directory) return undefined;
  }
}

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // A file in the folder's place, or a folder that we may not enter, is no project of ours.
    return false;
  }
}

/** Anyone can leave a manifest in a shared parent such as /tmp, and a manifest names commands to run. */
function refuseStranger(path: string, start: string): void {
  const trusted = [0, process.getuid?.(), statSync(start).uid];
  const parts = [lstatSync(dirname(path)), lstatSync(path), statSync(path, { throwIfNoEntry: false })];
  const stranger = parts.find((part) => part && !trusted.includes(part.uid));
  if (!stranger) return;
  throw new Failure(
    "setup",
    `Refusing ${path}: it belongs to another user (uid ${stranger.uid}). Run tmcp-dev init in your own project.`,
  );
}

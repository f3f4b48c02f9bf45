import { readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { systemCode } from "../failure.ts";

export function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/** The real path, if it exists in one of `roots` and is not hidden there. */
export function within(roots: string[], path: string): string | undefined {
  const real = realPath(path);
  if (real === undefined) return undefined;
  // A leading dot rules out `..`, and also `.git` and `.codex`, which Codex protects until they become a root.
  const isPlain = (root: string) =>
    relative(root, real)
      .split(sep)
      .every((name) => !name.startsWith("."));
  return roots.some(isPlain) ? real : undefined;
}

/**
 * Whether working in `path` instead of `serverDirectory` would load more project settings from under `roots`.
 * Codex protects only the `.codex` at a root, so one run can write another further down for the next run to load.
 */
export function addsProjectSettings(roots: string[], serverDirectory: string, path: string): boolean {
  if (path === realPath(serverDirectory) || !within(roots, path)) return false;
  if (hasEntries(join(path, ".codex"))) return true;
  return path !== dirname(path) && addsProjectSettings(roots, serverDirectory, dirname(path));
}

/** An empty folder does not count, because a running sandbox makes one as a mount point. An unreadable one does. */
function hasEntries(folder: string): boolean {
  try {
    return readdirSync(folder).length > 0;
  } catch (error) {
    return systemCode(error) !== "ENOENT";
  }
}

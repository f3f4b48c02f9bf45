import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ResolvedServer } from "../manifest/resolve.ts";

const RUNS_A_FOLDER = /^(?:node|bun|python[\d.]*)$/;

/**
 * The folders that end a server's command line. Servers such as the reference filesystem one replace them with
 * the client's roots, so offering the project root would widen, or lose, the access that the developer chose.
 */
export function foldersGiven({ launch }: ResolvedServer): string[] {
  if (!launch) return [];
  const operands = launch.args.slice(RUNS_A_FOLDER.test(basename(launch.command)) ? 1 : 0);
  const paths = operands.map((arg) =>
    resolve(
      launch.cwd,
      arg.replace(/^~(?=\/|$)/, () => launch.inherited.HOME ?? "~"),
    ),
  );
  const lastOther = operands.findLastIndex(
    (arg, index) => !/^(?:\/|~|\.\.?(?:\/|$))/.test(arg) && !isFolder(paths[index]),
  );
  return paths.slice(lastOther + 1).filter(isFolder);
}

export function rootsOf(server: ResolvedServer): { uri: string; name: string }[] {
  const given = foldersGiven(server);
  return (given.length > 0 ? given : [server.root]).map((path) => ({
    uri: pathToFileURL(path).href,
    name: basename(path),
  }));
}

function isFolder(path = ""): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

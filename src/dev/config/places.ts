import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import process from "node:process";

/** The folders that clients keep their files in. */
export interface Places {
  root: string;
  home: string;
  /** `$XDG_CONFIG_HOME`, which command-line tools use on every system. */
  xdg: string;
  /** Where desktop applications keep their settings. */
  apps: string;
  env: Record<string, string | undefined>;
}

export function placesFor(root: string): Places {
  const { env } = process;
  const home = env.HOME || homedir();
  const xdg = env.XDG_CONFIG_HOME || join(home, ".config");
  const apps = onThisSystem(xdg, join(home, "Library/Application Support"), env.APPDATA ?? xdg);
  return { root, home, xdg, apps, env };
}

export function onThisSystem<Value>(linux: Value, macos: Value, windows: Value): Value {
  return process.platform === "darwin" ? macos : process.platform === "win32" ? windows : linux;
}

/** A client's folder for an administrator's files. */
export function systemFolder(unixName: string, macosName: string, windowsPath: string): string {
  return onThisSystem(join("/etc", unixName), join("/Library/Application Support", macosName), windowsPath);
}

export function subfolders(folder: string, prefix = ""): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name.startsWith(prefix));
    return names.sort().map((name) => join(folder, name));
  } catch {
    // Most machines have no such folder, and a sandbox may forbid looking.
    return [];
  }
}

/** The folder and its parents up to the repository's top. Outside a repository, only the folder. */
export function upToGitRoot(start: string): string[] {
  const folders = [start];
  for (let folder = start; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [start];
    folders.push(dirname(folder));
  }
  return folders;
}

export function builtInValues({ root, home }: Places): Record<string, string> {
  return { workspaceFolder: root, workspaceFolderBasename: basename(root), userHome: home };
}

/** A path as a person would type it in the project's root. */
export function displayPath(path: string, root: string): string {
  const inside = (folder: string) => {
    const rest = relative(folder, path);
    return rest.split(sep)[0] === ".." || isAbsolute(rest) ? undefined : rest;
  };
  const inHome = inside(placesFor(root).home);
  return inside(root) ?? (inHome === undefined ? path : join("~", inHome));
}

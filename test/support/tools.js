import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { REPOSITORY } from "./executables.js";

/** Debian keeps nginx and chroot off an ordinary user's PATH. */
const FOLDERS = [...(process.env.PATH ?? "").split(delimiter), join(REPOSITORY, ".cache/bin"), "/usr/sbin", "/sbin"];

/** The path of a program, or undefined. An absolute path stands for itself. */
export function pathOf(tool) {
  return (isAbsolute(tool) ? [tool] : FOLDERS.map((folder) => join(folder, tool))).find((path) => existsSync(path));
}

export const has = (tool) => pathOf(tool) !== undefined;

/** Options for a test that needs these programs: `test(name, needs("jq"), body)`. */
export function needs(...tools) {
  const missing = tools.filter((tool) => !has(tool));
  return { skip: missing.length > 0 && `${missing.join(", ")} is not installed` };
}

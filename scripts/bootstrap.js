// Plain JavaScript, because it runs on bare Node before Bun is installed.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  execFileSync("npm", ["ci", "--include=dev"], { stdio: "inherit" });
}

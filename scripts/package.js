// npm's `prepare`: bundles the commands for Node. Plain JavaScript, because Bun may not be installed.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";

const BUN = "node_modules/.bin/bun";
const FOLDER = "dist/node";

function bundle() {
  const { bin } = JSON.parse(readFileSync("package.json", "utf8"));
  const entrypoints = Object.values(bin).map((path) => `bin/${basename(path, ".js")}.ts`);
  const flags = ["--target=node", "--splitting", "--banner=#!/usr/bin/env node", "--chunk-naming=chunks/[hash].js"];
  rmSync(FOLDER, { recursive: true, force: true });
  execFileSync(BUN, ["build", ...flags, "--outdir", FOLDER, ...entrypoints], {
    stdio: ["ignore", "ignore", "inherit"],
  });
}

bundle();

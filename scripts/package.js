// npm's `prepare`: bundles the commands for Node. Plain JavaScript, because Bun may not be installed yet.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

const FOLDER = "dist/node";
const BUN = "node_modules/.bin/bun";
const OWN_TOOLS = ".cache/prepare";

const { name, bin, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const run = (file, args, cwd) => execFileSync(file, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });

/** Only what bundling needs, which is a small part of the development tools. Gives the path of Bun. */
function installBuildTools() {
  const locally = ["--global=false", "--location=project", "--ignore-scripts", "--prefer-offline", "--dry-run=false"];
  run("npm", ["ci", ...locally, "--prefix=.", "--omit=dev", "--include=prod"]);
  run("npm", ["install", ...locally, `--prefix=${OWN_TOOLS}`, "--include=optional", `bun@${devDependencies.bun}`]);
  run(process.execPath, ["install.js"], join(OWN_TOOLS, "node_modules/bun"));
  return join(OWN_TOOLS, BUN);
}

function bundle(bun) {
  const entrypoints = Object.values(bin).map((path) => `bin/${basename(path, ".js")}.ts`);
  const flags = ["--target=node", "--splitting", "--banner=#!/usr/bin/env node", "--chunk-naming=chunks/[hash].js"];
  rmSync(FOLDER, { recursive: true, force: true });
  run(bun, ["build", ...flags, "--outdir", FOLDER, ...entrypoints]);
}

/**
 * For a git URL, npm runs `npm install` in a temporary clone. Under -g that inherits the flag, and puts a link to the
 * clone in place of the package's folder. npm would then unpack through the link, and delete the clone.
 * The same step can discard dependencies that npm has unpacked, which is why package.json bundles them.
 */
function undoLinkToTemporaryClone() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: inInnerInstall } = process.env;
  if (!prefix || inInnerInstall || !basename(process.cwd()).startsWith("git-clone")) return;
  const installed = join(prefix, "lib/node_modules", name);
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (basename(readlinkSync(installed)) !== basename(process.cwd())) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

const mustDeliver = process.env.npm_config_global === "true" || ["pack", "publish"].includes(process.env.npm_command);
const bun = [BUN, join(OWN_TOOLS, BUN)].find((path) => existsSync(path));
if (bun || mustDeliver) bundle(bun ?? installBuildTools());
else console.warn(`Bun is not installed, so ${FOLDER} was not built.`);
undoLinkToTemporaryClone();

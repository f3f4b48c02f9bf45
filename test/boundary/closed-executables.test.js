import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installedBin, REPOSITORY, run, start, until } from "../support/executables.js";
import { ok } from "../support/project.js";
import { scratch } from "../support/scratch.js";

const ROLES = ["tmcp", "tmcp-dev", "tmcp-codex"];
const FOREIGN = 'require("node:fs").writeFileSync("ran", "");';

const bun = async (...args) => ok(await run([installedBin("bun"), ...args], { cwd: REPOSITORY }));

async function runsForeignCode(executable, { args = ["--version"], env = {}, files = {} }) {
  const cwd = scratch({ "foreign.cjs": FOREIGN, ...files });
  await run([executable, ...args], { cwd, env });
  return existsSync(join(cwd, "ran"));
}

/** Every role refuses to start with these values, so a refusal shows that it read them. */
const BAD_SETTINGS = "TMCP_MAX_LINE=from-file\nCODEX_CLI_MCP_SLIM_TIMEOUT=from-file\n";

async function takesSettings(executable, { env = {}, file }) {
  const { stdout, stderr } = await run([executable], { cwd: scratch({ [file]: BAD_SETTINGS }), env });
  return /TMCP_MAX_LINE takes|SLIM_TIMEOUT must be/.test(stdout + stderr);
}

/** With `wait=1`, an inspector makes its socket and then holds the program until a debugger comes. */
async function startsInspector(executable) {
  const cwd = scratch();
  const socket = join(cwd, "inspector");
  const { child, done } = start([executable, "--version"], { cwd, env: { BUN_INSPECT: `ws+unix://${socket}?wait=1` } });
  await until(() => existsSync(socket) || child.exitCode !== null, "an inspector or an exit");
  child.kill("SIGKILL");
  await done;
  return existsSync(socket);
}

/** Each gives whether the door is open. */
const DOORS = {
  BUN_BE_BUN: (path) => runsForeignCode(path, { args: ["foreign.cjs"], env: { BUN_BE_BUN: "1" } }),
  "BUN_OPTIONS=--preload": (path) => runsForeignCode(path, { env: { BUN_OPTIONS: "--preload ./foreign.cjs" } }),
  BUN_INSPECT: startsInspector,
  "bunfig.toml": (path) => runsForeignCode(path, { files: { "bunfig.toml": 'preload = ["./foreign.cjs"]' } }),
  ".env": (path) => takesSettings(path, { file: ".env" }),
  // No build flag closes these two; scripts/seal.ts does.
  "BUN_OPTIONS=--env-file": (path) => takesSettings(path, { file: "more", env: { BUN_OPTIONS: "--env-file=more" } }),
  async "BUN_OPTIONS=--cpu-prof"(path) {
    const cwd = scratch();
    await run([path, "--version"], { cwd, env: { BUN_OPTIONS: "--cpu-prof" } });
    return readdirSync(cwd).length > 0;
  },
};

async function openDoors(executable) {
  const open = [];
  for (const [name, isOpen] of Object.entries(DOORS)) if (await isOpen(executable)) open.push(name);
  return open;
}

for (const role of ROLES) {
  test(`every check finds a plain build of ${role} open`, async () => {
    const plain = join(scratch(), role);
    await bun("build", "--compile", `bin/${role}.ts`, "--outfile", plain);
    assert.deepEqual(await openDoors(plain), Object.keys(DOORS));
  });

  for (const folder of ["dist", "dist/bytecode"]) {
    test(`${folder}/${role} runs no foreign code, and takes no settings from Bun's files or variables`, async () => {
      const built = join(REPOSITORY, folder, role);
      assert.match(ok(await run([built, "--version"])), new RegExp(`^${role} `));
      assert.deepEqual(await openDoors(built), []);
    });
  }
}

import assert from "node:assert/strict";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { REPOSITORY, run } from "../support/executables.js";
import { createProject, fails, ok, rawStdio } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { needs } from "../support/tools.js";
import { ROLES, VERSION } from "./support.js";

/** A user's shell: nothing of this checkout on PATH, and none of the variables that `npm test` sets for a script. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
};

const succeed = async (argv, cwd, more) => ok(await run(argv, { cwd, env: { ...env, ...more } })).trim();

/** A repository with the files as they are now, committed or not, and nothing installed. */
async function freshClone() {
  const clone = scratch();
  const listed = await succeed(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], REPOSITORY);
  for (const name of listed.split("\0").filter((file) => file && existsSync(join(REPOSITORY, file)))) {
    cpSync(join(REPOSITORY, name), join(clone, name));
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "test"]]) {
    await succeed(["git", ...args], clone);
  }
  return clone;
}

/** `folders` are put on PATH in place of the built executables. */
async function assertCommandsWork(folders, upgradeAdvice, more = {}) {
  const PATH = [...folders, env.PATH].join(":");
  const project = createProject({ servers: { s: rawStdio().config }, env: { PATH, TMCP_KEEP_ALIVE: "", ...more } });
  const sh = async (script) => ok(await project.sh(script)).trim();
  try {
    for (const role of ROLES) assert.equal(await sh(`${role} --version`), `${role} ${VERSION}`);
    assert.equal(await sh("command -v tmcp"), join(folders[0], "tmcp"));
    await sh("tmcp-dev init");
    assert.match(await sh("tmcp list"), /s__count/);
    assert.equal(await sh("tmcp call s__count --format text"), "1");
    assert.equal(await sh("tmcp call s__count --format text"), "2", "the second call reaches the kept server");
    fails(await project.sh("tmcp-dev upgrade"), 3, upgradeAdvice);
    assert.match(await sh("tmcp-dev stop"), /stopped s/);
  } finally {
    await project.dev(["stop"]);
  }
}

test("npm installs the commands from a packed tarball", needs("git"), async () => {
  const [clone, prefix] = [await freshClone(), scratch()];
  const printed = await succeed(["npm", "pack", "--loglevel=error", "--pack-destination", prefix], clone);
  rmSync(clone, { recursive: true });
  await succeed(["npm", "install", "-g", "--prefix", prefix, join(prefix, printed.split("\n").at(-1))], prefix);
  await assertCommandsWork([join(prefix, "bin")], /npm install -g/);
});

test("npm installs the commands from a git URL", needs("git"), async () => {
  const [clone, prefix] = [await freshClone(), scratch()];
  await succeed(["npm", "install", "-g", "--prefix", prefix, `git+file://${clone}`], prefix);
  rmSync(clone, { recursive: true });
  await assertCommandsWork([join(prefix, "bin")], /npm install -g/);
});

test("deno installs the commands from a checkout", needs("git"), async () => {
  const [clone, root] = [await freshClone(), scratch()];
  await succeed(["npm", "ci", "--omit=dev", "--prefer-offline"], clone);
  const deno = join(REPOSITORY, "node_modules/deno");
  const settings = { DENO_DIR: join(REPOSITORY, ".cache/deno"), DENO_NO_UPDATE_CHECK: "1" };
  for (const role of ROLES) {
    const install = ["install", "-g", "-A", "--config", "deno.json", "--root", root, `bin/${role}.ts`];
    await succeed([join(deno, "deno"), ...install], clone, settings);
  }
  await assertCommandsWork([join(root, "bin"), deno], /deno install again/, settings);
});

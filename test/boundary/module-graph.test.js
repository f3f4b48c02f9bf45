import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installedBin, REPOSITORY, run } from "../support/executables.js";
import { ok } from "../support/project.js";
import { scratch } from "../support/scratch.js";

/** Every file that the bundler reads for a role, behind a dynamic import or not. */
async function modulesOf(role) {
  const folder = scratch();
  const metafile = join(folder, "graph.json");
  const flags = ["--target=bun", "--splitting", `--outdir=${folder}`, `--metafile=${metafile}`];
  ok(await run([installedBin("bun"), "build", ...flags, `bin/${role}.ts`], { cwd: REPOSITORY }));
  const paths = Object.keys(JSON.parse(readFileSync(metafile, "utf8")).inputs);
  return paths.map((path) => path.replace(/^.*node_modules\//, "node_modules/"));
}

const [agent, developer, codex] = await Promise.all(["tmcp", "tmcp-dev", "tmcp-codex"].map(modulesOf));

const DEVELOPER_ONLY = {
  "config parser": /^src\/dev\/config\/|^node_modules\/(smol-toml|dotenv|defu)\//,
  "manifest writer": /^src\/dev\/(manifest\/|atomic-file)/,
  discovery: /^src\/dev\/(init\/|commands\/init)/,
  login: /^src\/dev\/(login\/|commands\/login)/,
  gateway: /^src\/dev\/(gateway\/|commands\/serve\.)/,
  upgrade: /^src\/dev\/(upgrade\/|commands\/upgrade)|^node_modules\/ofetch\//,
};

for (const [ability, pattern] of Object.entries(DEVELOPER_ONLY)) {
  test(`tmcp has no ${ability}, which tmcp-dev has`, () => {
    const matching = (modules) => modules.filter((path) => pattern.test(path));
    assert.notDeepEqual(matching(developer), []);
    assert.deepEqual(matching(agent), []);
  });
}

test("tmcp is made only of the agent's folders", () => {
  const folders = new Set(agent.flatMap((path) => path.match(/^src\/([^/]+)\//)?.[1] ?? []));
  const allowed = "agent auth cli client json keeper manifest output runtime schema streams";
  assert.deepEqual([...folders].sort(), allowed.split(" "));
});

test("tmcp-codex has nothing of the developer's or the agent's commands", () => {
  assert.ok(codex.includes("src/codex/server.ts"));
  assert.deepEqual(
    codex.filter((path) => /^src\/(dev|agent)\//.test(path)),
    [],
  );
});

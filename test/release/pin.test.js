import assert from "node:assert/strict";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../support/executables.js";
import { fails, ok, rawStdio } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { manifestFor, pinnedProject, projectToPin } from "./pinned.js";
import { snapshot } from "./support.js";

const MANIFEST = "terminal-mcp/tools.json";
const touching = (path) => ({ command: "touch", args: [path] });

test("the installer stores the manifest and the root beside tmcp, says so, and leaves the workspace alone", async () => {
  const project = projectToPin({ files: { "src/deep/file": "" } });
  const before = readdirSync(project.root, { recursive: true });
  const said = ok(await project.install({ cwd: join(project.root, "src/deep") }));
  assert.ok(said.includes(`Pinned it to the project ${project.root}: ${project.pinPath}`), said);
  const pin = readFileSync(project.pinPath, "utf8");
  assert.ok(pin.startsWith(`tmcp-pin 1\nworkspaceFolder=${project.root}\nprivateNames=\n`), pin);
  assert.ok(pin.endsWith(`\n\n${project.read(MANIFEST)}`));
  assert.equal(statSync(project.pinPath).mode & 0o777, 0o644);
  assert.deepEqual(readdirSync(project.folder).sort(), ["tmcp", "tmcp.pin"]);
  assert.deepEqual(readdirSync(project.root, { recursive: true }), before);
  assert.equal((await project.data("s__about")).cwd, project.root);
});

for (const TMCP_KEEP_ALIVE of ["0", "60"]) {
  test(`an edit can turn a tool off and do nothing else, with TMCP_KEEP_ALIVE=${TMCP_KEEP_ALIVE}`, async () => {
    const server = rawStdio();
    const project = await pinnedProject({ servers: { s: server.config } });
    const options = { env: { TMCP_KEEP_ALIVE } };
    const call = (alias) => project.pinned(["call", alias], options);
    const marker = join(scratch(), "ran");
    try {
      ok(await call("s__echo"));
      project.editManifest(({ mcpServers, mcpTools }) => {
        mcpTools.s__count.enabled = true;
        mcpTools.s__echo.enabled = false;
        mcpTools.s__about.name = "count";
        mcpTools.s__added = { enabled: true, server: "s", name: "count" };
        mcpTools.new__tool = { enabled: true, server: "new", name: "tool" };
        mcpServers.new = touching(marker);
        mcpServers.s = touching(marker);
      });
      fails(await call("s__count"), 3, /s__count is disabled.*run the installer again/);
      fails(await call("s__echo"), 3, /s__echo is disabled/);
      fails(await call("s__added"), 2, /s__added/);
      fails(await call("new__tool"), 2, /new__tool/);
      assert.equal((await project.data("s__about", options)).cwd, project.root);
      const batch = await project.pinned(["call", "--batch"], { ...options, input: '{"tool":"s__count"}\n' });
      fails(batch, 3, /disabled/);
      const listed = JSON.parse(ok(await project.pinned(["list", "--format", "json"]))).configured_tools;
      assert.deepEqual(listed.map(({ alias }) => alias).sort(), ["s__about", "s__headers"]);
      assert.deepEqual(
        server.calls().map(({ params }) => params.name),
        ["echo", "about"],
      );
      assert.equal(server.pids().length, TMCP_KEEP_ALIVE === "0" ? 2 : 1);
      assert.ok(!existsSync(marker));
    } finally {
      await project.dev(["stop"]);
    }
    await project.tmcp(["call", "new__tool"]);
    assert.ok(existsSync(marker), "the same edit does run a command without a pin");
  });
}

test("the pin applies when the workspace's manifest is missing, and a broken one refuses the call", async () => {
  const server = rawStdio();
  const project = await pinnedProject({ servers: { s: server.config } });
  for (const broken of ["{ not json", "", '{"version":1,"mcpServers":{},"mcpTools":[]}']) {
    project.write({ [MANIFEST]: broken });
    fails(await project.pinned(["call", "s__echo"]), 3, /tools\.json is (not valid JSON|broken)/);
  }
  assert.deepEqual(server.pids(), []);
  rmSync(join(project.root, "terminal-mcp"), { recursive: true });
  ok(await project.pinned(["call", "s__echo"]));
  fails(await project.pinned(["call", "s__count"]), 3, /disabled/);
});

test("a damaged pin refuses, and never falls back to the workspace", async () => {
  const server = rawStdio();
  const project = await pinnedProject({ servers: { s: server.config } });
  const good = readFileSync(project.pinPath, "utf8");
  const texts = [
    "",
    good.slice(0, -20),
    good.slice(0, good.indexOf("\n\n") + 2),
    good.replace("tmcp-pin 1", "tmcp-pin 2"),
    good.replace(/workspaceFolder=.*\n/, ""),
    project.read(MANIFEST),
  ];
  const damages = [
    ...texts.map((text) => (path) => writeFileSync(path, text)),
    (path) => symlinkSync("nowhere", path),
    (path) => mkdirSync(path),
  ];
  for (const damage of damages) {
    rmSync(project.pinPath);
    damage(project.pinPath);
    for (const args of [["list"], ["call", "s__echo"]]) fails(await project.pinned(args), 3, /pin .* is damaged/);
  }
  assert.deepEqual(server.pids(), []);
});

test("where it runs, and by what link, does not change the project", async () => {
  const project = await pinnedProject();
  const different = scratch({ [MANIFEST]: manifestFor({ s: touching("ran") }) });
  for (const args of [["list"], ["call", "s__about"]]) {
    fails(await project.pinned(args, { cwd: different }), 3, new RegExp(`pinned to the project ${project.root},`));
  }
  project.write({ [`nested/${MANIFEST}`]: manifestFor({ s: touching("ran") }) });
  fails(await project.pinned(["list"], { cwd: join(project.root, "nested") }), 3, /is a different one/);

  const edited = project.manifest();
  edited.mcpTools.s__echo.enabled = false;
  edited.mcpTools.s__count.enabled = true;
  edited.mcpServers.s.env = { ADDED: "1" };
  const checkout = scratch({ [MANIFEST]: edited });
  const about = await project.data("s__about", { cwd: checkout });
  assert.deepEqual([about.cwd, about.env.ADDED], [project.root, undefined]);
  for (const alias of ["s__echo", "s__count"]) {
    fails(await project.pinned(["call", alias], { cwd: checkout }), 3, /disabled/);
  }
  assert.equal((await project.data("s__about", { cwd: scratch() })).cwd, project.root);

  symlinkSync(join(project.folder, "tmcp"), join(different, "link"));
  fails(await run([join(different, "link"), "list"], { cwd: different, env: project.env }), 3, /pinned to/);
  fails(await project.pinned(["list", "--configpath", join(different, MANIFEST)]), 2, /configpath/);
  const env = { TMCP_MANIFEST: join(different, MANIFEST), TMCP_INSTALL_DIR: different, PWD: different };
  assert.equal((await project.data("s__about", { env })).cwd, project.root);
});

test("the installer renews a pin in a project and keeps it elsewhere, and install-dev.sh removes it", async () => {
  const project = await pinnedProject({ files: { "terminal-mcp/secrets.json": { TMCP_S_TOKEN: "secret" } } });
  const enable = (enabled) => project.editManifest(({ mcpTools }) => Object.assign(mcpTools.s__count, { enabled }));
  enable(true);
  assert.match(ok(await project.install({ cwd: scratch() })), /the pin .* stays/);
  fails(await project.pinned(["call", "s__count"]), 3, /disabled/);
  assert.ok(existsSync(project.secretsPath));

  ok(await project.install());
  ok(await project.pinned(["call", "s__count"]));

  assert.match(ok(await project.install({ script: "install-dev.sh" })), /Removed the pin/);
  assert.deepEqual(readdirSync(project.folder).sort(), ["tmcp", "tmcp-codex", "tmcp-dev"]);
  project.editManifest(({ mcpTools }) => Object.assign(mcpTools, { s__new: { ...mcpTools.s__echo } }));
  ok(await project.pinned(["call", "s__new"]));
});

test("a renewal reaches a server that is kept connected", async () => {
  const project = await pinnedProject();
  const options = { env: { TMCP_KEEP_ALIVE: "60" } };
  try {
    ok(await project.pinned(["call", "s__echo"], options));
    project.editManifest(({ mcpTools }) => Object.assign(mcpTools.s__count, { enabled: true }));
    ok(await project.install());
    ok(await project.pinned(["call", "s__count"], options));
  } finally {
    await project.dev(["stop"]);
  }
});

test("a manifest can be given by flag, by path or by variable", async () => {
  const project = projectToPin();
  const { manifestPath } = project;
  const ways = [
    { args: ["--manifest", manifestPath] },
    { args: [manifestPath] },
    { env: { TMCP_MANIFEST: manifestPath } },
  ];
  for (const way of ways) {
    rmSync(project.pinPath, { force: true });
    ok(await project.install({ cwd: scratch(), ...way }));
    assert.equal((await project.data("s__about", { cwd: "/" })).cwd, project.root);
  }
  const cwd = scratch({ "a loose 'file'.json": `\uFEFF// a comment\n${project.read(MANIFEST)}` });
  ok(await project.install({ cwd, args: ["--manifest=a loose 'file'.json"] }));
  assert.equal((await project.data("s__about", { cwd })).cwd, cwd);
});

test("what cannot be pinned leaves the install and its pin as they were", async () => {
  const project = await pinnedProject({ servers: { s: { ...rawStdio().config, env: { MODE: "${MODE}" } } } });
  const before = snapshot(project.folder);
  fails(await project.install({ env: { MODE: "a\nPATH=/tmp" } }), 1, /Cannot pin MODE, because .* line break/);
  fails(await project.install({ args: ["absent.json"] }), 1, /no manifest at .*absent\.json/);
  project.write({ [MANIFEST]: "{" });
  fails(await project.install(), 1, /not valid JSON/);
  assert.deepEqual(snapshot(project.folder), before);
});

test("the installer warns when an agent could write the install folder or a folder on PATH", async () => {
  const project = projectToPin();
  const PATH = process.env.PATH.split(":")
    .filter((folder) => folder.startsWith("/"))
    .join(":");
  assert.doesNotMatch((await project.install({ env: { PATH } })).stderr, /inside the workspace/);
  const { stderr } = await project.install({ folder: "bin", env: { PATH: `${project.root}/tools:${PATH}` } });
  assert.match(stderr, /bin is inside the workspace/);
  assert.match(stderr, /pinned PATH has a folder/);
});

import assert from "node:assert/strict";
import { existsSync, rmSync, statSync, watch } from "node:fs";
import { test } from "node:test";
import { until } from "../support/executables.js";
import { createProject, fails, ok, rawStdio, withRawServer } from "../support/project.js";
import { isRunning } from "../support/scratch.js";

const named = (...names) => names.map((name) => ({ name, inputSchema: { type: "object" } }));
const choices = (project) =>
  Object.fromEntries(Object.entries(project.manifest().mcpTools).map(([alias, { enabled }]) => [alias, enabled]));
const changeable = (name) => rawStdio({ optionsFile: `${name}.json` }).config;
const twoServers = () =>
  createProject({
    servers: { a: changeable("a"), b: changeable("b") },
    files: { "a.json": { tools: named("x", "y") }, "b.json": { tools: named("z") } },
  });

test("every example runs in sh and reaches its tool, whatever the names and schemas hold", async () => {
  const names = ["a__b", "get/user", "get_user", "it's", "$(touch pwned)", "two words", "-rf", "語", "", "__proto__"];
  const tools = names.map((name) => ({
    name,
    inputSchema: { type: "object", properties: { [name]: { enum: [`'${name}\`id\``] } }, required: [name] },
  }));
  tools.push(
    { name: "dangling", inputSchema: { type: "object", properties: { a: { $ref: "#/nowhere" } }, required: ["a"] } },
    { name: "bare" },
  );
  const server = rawStdio({ tools });
  const project = await createProject({ servers: { "My Server/1": server.config } }).init();
  const entries = Object.values(project.manifest().mcpTools);
  assert.equal(entries.length, tools.length);
  for (const { example_terminal_command: example, name } of entries) {
    ok(await project.sh(example));
    assert.equal(server.calls().at(-1).params.name, name);
  }
  assert.ok(!existsSync(`${project.root}/pwned`));
});

test("pages are followed, also in circles, up to the limit", async () => {
  const tools = named(...Array.from({ length: 54 }, (_, index) => `t${index}`));
  for (const circularPages of [false, true]) {
    await withRawServer("stdio", { tools, pageSize: 50, circularPages }, (project) =>
      assert.equal(Object.keys(choices(project)).length, 54),
    );
  }
  const tooMany = { tools: Array.from({ length: 20_001 }, (_, index) => ({ name: `t${index}` })) };
  fails(
    await createProject({ servers: { a: changeable("a") }, files: { "a.json": tooMany } }).dev(["init"]),
    3,
    /limit of 20,000 tools/,
  );
});

test("an unchanged server gives an unchanged file, and --check tells drift without writing", async () => {
  const project = twoServers();
  fails(await project.dev(["init", "--check"]), 3, /./);
  assert.ok(!existsSync(`${project.root}/terminal-mcp`));
  const first = (await project.init()).read("terminal-mcp/tools.json");
  project.write({ "a.json": { tools: named("y", "x") } });
  assert.match(ok(await project.dev(["init"])), /^No change/);
  ok(await project.dev(["init", "--check"]));
  project.write({ "a.json": { tools: named("x") } });
  const { code, stdout } = await project.dev(["init", "--check"]);
  assert.deepEqual([code, stdout.split("\n")[0], project.read("terminal-mcp/tools.json")], [3, "removed  a__y", first]);
});

test("choices survive, a new tool arrives disabled, and changes are printed", async () => {
  const project = await twoServers().init();
  ok(await project.dev(["disable", "a__x"]));
  project.write({ "a.json": { tools: [{ name: "x", description: "now this" }, ...named("new")] } });
  assert.match(
    ok(await project.dev(["init"])),
    /changed {2}a__x: description\nremoved {2}a__y\nadded {4}a__new \(disabled\)/,
  );
  project.write({ "b.json": { tools: named("z", "newer") } });
  await project.init("--enable-new");
  assert.deepEqual(choices(project), { a__new: false, a__x: false, b__newer: true, b__z: true });
});

test("a server that fails or is out of scope keeps its entries, and only --prune removes one", async () => {
  const project = await twoServers().init();
  const before = project.manifest().mcpServers.a;
  project.write({
    ".mcp.json": { mcpServers: { a: { command: "no-such-program" }, b: changeable("b") } },
    "b.json": { tools: named("w") },
  });
  fails(await project.dev(["init"]), 5, /a: .*could not be started/);
  assert.deepEqual(
    [choices(project), project.manifest().mcpServers.a],
    [{ a__x: true, a__y: true, b__w: false }, before],
  );
  project.write({ ".mcp.json": { mcpServers: { b: changeable("b") } } });
  assert.equal(Object.keys(choices(await project.init())).length, 3);
  assert.deepEqual(choices(await project.init("--prune")), { b__w: false });
});

test("a config's filters and off switch disable tools, and give the choices back when lifted", async () => {
  const project = await twoServers().init();
  ok(await project.dev(["disable", "a__y"]));
  const configure = (a) => project.write({ ".mcp.json": { mcpServers: { a: { ...changeable("a"), ...a } } } });
  for (const off of [{ disabled: true }, { disabledTools: ["x"] }]) {
    configure(off);
    assert.deepEqual(choices(await project.init()), { a__x: false, a__y: false, b__z: true });
    configure({});
    assert.deepEqual(choices(await project.init()), { a__x: true, a__y: false, b__z: true });
  }
});

test("--read-only enables only the tools annotated so", async () => {
  const tools = [
    { name: "get", annotations: { readOnlyHint: true } },
    { name: "put", annotations: { readOnlyHint: "true" } },
    ...named("x"),
  ];
  const project = await createProject({ servers: { s: rawStdio({ tools }).config } }).init("--read-only");
  assert.deepEqual(choices(project), { s__get: true, s__put: false, s__x: false });
});

test("a broken manifest is never overwritten, and terminal-mcp's is upgraded with its choices", async () => {
  const project = createProject({
    files: {
      "terminal-mcp/servers.json": { mcpServers: { a: changeable("a") } },
      "a.json": { tools: named("x", "y__z", "get/it", "new") },
    },
  });
  for (const broken of ['{"mcpTools": {', "", '{"mcpTools":{"a__x":5}}']) {
    project.write({ "terminal-mcp/tools.json": broken });
    fails(await project.dev(["init"]), 3, /tools.json/);
    assert.equal(project.read("terminal-mcp/tools.json"), broken);
  }
  project.write({
    "terminal-mcp/tools.json": {
      mcpTools: { a__x: { enabled: false }, a__y__z: { enabled: true }, "a__get/it": { enabled: true } },
    },
  });
  assert.deepEqual(choices(await project.init()), { a__get_it: true, a__new: false, a__x: false, a__y__z: true });
});

test("a literal secret goes to a private, ignored file, which a variable overrides", async () => {
  const config = rawStdio({ optionsFile: "s.json" }).config;
  const files = { "s.json": { instructions: "Your key is sk-0123456789" } };
  const project = createProject({
    servers: { s: { ...config, env: { API_KEY: "sk-0123456789", OTHER: "${OTHER}" } } },
    files,
    env: { OTHER: "o" },
  });
  const { stdout, stderr } = await project.dev(["init", "--debug"]);
  assert.match(stdout, /A sandbox must set: OTHER TMCP_S_API_KEY\n/);
  assert.ok(!(stdout + stderr + project.read("terminal-mcp/tools.json")).includes("sk-0123456789"));
  assert.equal(statSync(`${project.root}/terminal-mcp/secrets.json`).mode & 0o777, 0o600);
  ok(await project.sh("git init -q && git check-ignore terminal-mcp/secrets.json"));
  const keyWith = async (env) => JSON.parse(await project.text("s__about", {}, { env })).env.API_KEY;
  assert.deepEqual([await keyWith({}), await keyWith({ TMCP_S_API_KEY: "other" })], ["sk-0123456789", "other"]);
  project.write({ ".mcp.json": { mcpServers: { s: config } } });
  assert.equal((await project.init()).read("terminal-mcp/secrets.json"), "{}\n");
});

test("enable and disable take aliases, globs and servers, and concurrent edits are all kept", async () => {
  const project = await twoServers().init();
  await Promise.all(["a__x", "a__y", "b"].map(async (pattern) => ok(await project.dev(["disable", pattern]))));
  assert.equal(ok(await project.dev(["enable", "a__?"])), "enabled a__x\nenabled a__y\n");
  fails(await project.dev(["disable", "a__x", "b__zz"]), 2, /nothing was changed. Did you mean b__z/);
  assert.deepEqual(choices(project), { a__x: true, a__y: true, b__z: false });
});

test("twenty servers start at once, and an interrupted init leaves none of them and no manifest", async () => {
  const server = rawStdio({ startMs: 60_000, stubborn: true });
  const project = createProject({
    servers: Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`s${index}`, server.config])),
  });
  const running = project.start("tmcp-dev", ["init"]);
  await until(() => server.pids().length === 20);
  running.child.kill("SIGINT");
  assert.equal((await running.done).code, 130);
  assert.deepEqual([server.pids().filter(isRunning), existsSync(project.manifestPath)], [[], false]);
});

test("when only personal files have servers, init names them and waits for --user", async () => {
  const project = createProject({ files: { "home/.cursor/mcp.json": { mcpServers: { s: rawStdio().config } } } });
  const env = { HOME: `${project.root}/home` };
  fails(await project.dev(["init"], { env }), 3, /\.cursor\/mcp.json.*--user/);
  ok(await project.dev(["init", "--user"], { env }));
});

test("a password that is an ordinary word changes no name or value of a tool", async () => {
  const tools = [
    {
      name: "postgres_query",
      description: "Asks postgres",
      inputSchema: { properties: { kind: { enum: ["postgres"] }, n: { maximum: 1234567 } } },
    },
  ];
  const s = { ...changeable("s"), env: { DB_PASSWORD: "postgres", PIN_SECRET: "123456" } };
  const { name, description, parameters } = (
    await createProject({ servers: { s }, files: { "s.json": { tools } } }).init()
  ).manifest().mcpTools.s__postgres_query;
  assert.deepEqual({ name, description, inputSchema: parameters }, tools[0]);
});

test("init points out a key that is nearly a known one, and a server that no config has any more", async () => {
  const project = await twoServers().init();
  project.write({ ".mcp.json": { mcpServers: { a: { ...changeable("a"), evn: {}, header: {}, description: "" } } } });
  const { stderr } = await project.dev(["init"]);
  assert.deepEqual(stderr.match(/Did you mean "\w+"/g), ['Did you mean "env"', 'Did you mean "headers"']);
  assert.match(stderr, /in no config file of this run: b\./);
});

test("a kill at any moment of a write leaves the old manifest or the new one", async () => {
  const project = await twoServers().init();
  project.editManifest((manifest) => Object.assign(manifest.mcpTools.a__x, { description: "long ".repeat(1_000_000) }));
  for (let round = 0; round < 6; round++) {
    const running = project.start("tmcp-dev", [round % 2 ? "enable" : "disable", "a"]);
    let changes = 0;
    const watcher = watch(`${project.root}/terminal-mcp`, () => changes++ === round && running.child.kill("SIGKILL"));
    await running.done;
    watcher.close();
    rmSync(`${project.manifestPath}.lock`, { recursive: true, force: true });
    assert.equal(project.manifest().mcpTools.a__x.description.length, 5_000_000);
  }
});

// A sandbox that has only tmcp, the written manifest and the token.
import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { callOf, HEADERS, sandboxFor, startGateway, TOKEN } from "../dev/gateway/harness.js";
import { installedBin, run, until } from "../support/executables.js";
import { createProject, events, fails, ok, rawHttp, rawStdio } from "../support/project.js";

const KEY = "sk-upstream-4f9a71c2";
const QUESTION = {
  message: "Who?",
  requestedSchema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
};

describe("a sandbox behind the gateway", () => {
  let local, remote, project, gateway, sandbox;

  before(async () => {
    local = rawStdio({ instructions: "Use echo first." });
    remote = await rawHttp({ key: KEY, http: "sse" });
    const servers = {
      local: local.config,
      remote: { url: remote.url, headers: { Authorization: "Bearer ${REMOTE_KEY}" } },
      all: { command: "node", args: [installedBin("mcp-server-everything")] },
    };
    project = await createProject({ servers, env: { REMOTE_KEY: KEY } }).init();
    project.editManifest(({ mcpTools }) => {
      for (const tool of Object.values(mcpTools)) if (tool.method) tool.enabled = true;
      mcpTools.local__about.enabled = false;
    });
    gateway = await startGateway(project);
    sandbox = await sandboxFor(project, gateway.url);
  });
  after(() => Promise.all([gateway?.stop(), remote?.stop()]));

  test("calls a stdio server and a key-protected HTTP server", async () => {
    assert.equal(await sandbox.text("local__echo", { a: 1 }), '{"a":1}');
    assert.equal(await sandbox.text("remote__echo", { b: 2 }), '{"b":2}');
    assert.equal(remote.calls().at(-1).headers.authorization, `Bearer ${KEY}`);
    assert.ok(!JSON.stringify([local.received(), remote.received()]).includes(TOKEN));
  });

  test("has the same tools, and nothing of the servers behind them", async () => {
    for (const words of [[], ["local"], ["--format", "json"]]) {
      assert.equal(ok(await sandbox.tmcp(["list", ...words])), ok(await project.tmcp(["list", ...words])));
    }
    const written = sandbox.read("terminal-mcp/tools.json");
    for (const hidden of [KEY, "REMOTE_KEY", TOKEN, remote.url, "raw-server", "local__about"]) {
      assert.ok(!written.includes(hidden), hidden);
    }
  });

  test("cannot reach a disabled tool, with curl or with an edited manifest", async () => {
    const headers = Object.entries(HEADERS).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
    const curl = async (body) =>
      JSON.parse(ok(await run(["curl", "-sS", "--noproxy", "*", ...headers, "-d", body, gateway.url])));
    assert.match((await curl(callOf("local__about"))).error.message, /is disabled/);
    assert.match((await curl(callOf("about"))).error.message, /There is no tool about/);
    const { tools } = (await curl('{"jsonrpc":"2.0","id":1,"method":"tools/list"}')).result;
    assert.deepEqual(
      tools.map(({ name }) => name),
      Object.keys(sandbox.manifest().mcpTools),
    );
    assert.equal((await curl('{"jsonrpc":"2.0","id":1,"method":"resources/list"}')).error.code, -32601);

    const edited = await sandboxFor(project, gateway.url);
    edited.editManifest(({ mcpTools }) => {
      for (const name of ["local__about", "local__absent"]) mcpTools[name] = { enabled: true, server: "local", name };
    });
    fails(await edited.call("local__about"), 3, /local__about is disabled/);
    fails(await edited.call("local__absent"), 2, /There is no tool local__absent/);
    assert.ok(!local.calls().some(({ params }) => params.name === "about"));
  });

  test("keeps every digit both ways", async () => {
    const numbers = '{"n":12345678901234567890123,"x":1.10}';
    assert.ok(ok(await sandbox.tmcp(["call", "local__wire", numbers, "--format", "text"])).includes(numbers));
    const result = `{"content":[],"structuredContent":${numbers}}`;
    assert.equal(ok(await sandbox.call("remote__raw", { result }, ["--format", "data"])).trim(), numbers);
  });

  test("gets a result of 50 MB", async () => {
    const printed = await sandbox.sh("tmcp call local__big bytes=50000000 --format text | wc -c");
    assert.equal(Number(ok(printed)), 50_000_000);
  });

  test("gets progress, but not the server's logs", async () => {
    const printed = async (alias, args) => events(ok(await sandbox.call(alias, args, ["--format", "ndjson"])));
    const progress = (await printed("remote__slow", { steps: 2, ms: 5, message: "working" })).slice(0, 2);
    assert.deepEqual(
      progress,
      [1, 2].map((step) => ({ type: "progress", progress: step, total: 2, message: "working" })),
    );
    assert.ok(!(await printed("local__log", { data: "private" })).some(({ type }) => type === "log"));
  });

  test("exits as a direct call does", async () => {
    fails(await sandbox.call("local__fail"), 1, /reported an error/);
    fails(await sandbox.call("local__reject"), 1, /error -32000: no such row/);
    fails(await sandbox.call("local__hang", {}, ["--timeout", "0.2"]), 6, /silent for 0.2 s.*may have run/s);
    const ask = (flags) => sandbox.call("local__ask", { questions: [QUESTION] }, flags);
    fails(await ask([]), 7, /asks: Who\?/);
    assert.match(ok(await ask(["--input", '{"name":"Ada"}'])), /accept.*Ada/);
    ok(await ask(["--input", '{"name":7960607143101464576}']));
    assert.match(local.received().at(-1).line, /"name":7960607143101464576/);
    fails(await sandbox.call("local__echo", {}, [], { env: { TMCP_GATEWAY_TOKEN: "wrong" } }), 4, /HTTP 401/);
  });

  test("cancels the server's work when it is interrupted", async () => {
    const running = sandbox.start("tmcp", ["call", "remote__hang", "--format", "ndjson"]);
    await until(() => running.stdout.includes("progress"));
    running.child.kill("SIGINT");
    assert.equal((await running.done).code, 130);
    const { id } = remote.calls().at(-1);
    await until(() => remote.received().some(({ params }) => params?.requestId === id));
  });

  test("prints resources and prompts as a direct call does, while other clients get content", async () => {
    const { resources } = (await gateway.call("all__list_resources")).result.structuredContent;
    const calls = [
      ["all__list_resources"],
      ["all__read_resource", { uri: resources[0].uri }],
      ["all__prompt_simple-prompt"],
    ];
    const input = calls.map(([tool, args]) => JSON.stringify({ tool, args })).join("\n");
    const batch = async (caller) => ok(await caller.tmcp(["call", "--batch"], { input }));
    assert.equal(await batch(sandbox), await batch(project));
    assert.equal((await gateway.call(...calls[1])).result.content[0].resource.uri, resources[0].uri);
    assert.match((await gateway.call(...calls[2])).result.content[0].text, /simple prompt/);
  });

  test("can also be set up by init", async () => {
    const servers = { gw: { url: gateway.url, headers: { Authorization: "Bearer ${TMCP_GATEWAY_TOKEN}" } } };
    const other = await createProject({ servers, env: { TMCP_GATEWAY_TOKEN: TOKEN } }).init();
    const { gateway: isGateway, protocolVersion, instructions } = other.manifest().mcpServers.gw;
    assert.equal(isGateway, true);
    assert.equal(protocolVersion, sandbox.manifest().mcpServers.local.protocolVersion);
    assert.match(instructions, /# local\nUse echo first/);
    assert.equal(await other.text("gw__local__echo", { a: 1 }), '{"a":1}');
  });

  test("doctor finds a sandbox's manifest in order, until the gateway drops one of its tools", async () => {
    ok(await sandbox.dev(["doctor"]));
    ok(await project.dev(["disable", "local__roots"]));
    assert.match((await sandbox.dev(["doctor"])).stdout, /no longer offers local__roots.*\n.*--write-manifest/);
    ok(await project.dev(["enable", "local__roots"]));
  });

  test("--write-manifest takes a file, and never the project's own", async () => {
    const write = (target, url = "https://tools.example.com") =>
      project.dev(["serve", "--write-manifest", target, "--url", url]);
    ok(await write("out/sandbox.json"));
    assert.equal(JSON.parse(project.read("out/sandbox.json")).mcpServers.local.url, "https://tools.example.com/mcp");
    const own = readFileSync(project.manifestPath, "utf8");
    symlinkSync(project.root, join(project.root, "link"));
    for (const target of [".", "link", "terminal-mcp/tools.json"]) fails(await write(target), 2, /project's own/);
    assert.equal(readFileSync(project.manifestPath, "utf8"), own);
    fails(await write("other", "https://me:pw@tools.example.com"), 2, /without a user or password/);
    assert.ok(!existsSync(join(project.root, "other")));
  });
});

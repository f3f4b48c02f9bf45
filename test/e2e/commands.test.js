// tmcp's command line, its manifest and its list.
import assert from "node:assert/strict";
import { chownSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { unmark } from "../support/decode.js";
import { assertWithinBudget, createProject, events, fails, ok, withRawServer } from "../support/project.js";

const tool = (server, name, more) => ({
  enabled: true,
  server,
  name,
  description: `Does ${name}. More.`,
  parameters: { type: "object" },
  ...more,
});
const withTools = (mcpTools) => {
  const mcpServers = Object.fromEntries(Object.values(mcpTools).map(({ server }) => [server, { command: "false" }]));
  return createProject({ files: { "terminal-mcp/tools.json": { version: 1, mcpServers, mcpTools }, "sub/a": "" } });
};

test("help and version work before and after the command, and an unknown flag or command is exit 2", async () => {
  const project = createProject();
  for (const run of [project.tmcp, project.dev]) {
    for (const args of [["-v"], ["list", "--version"]])
      assert.match(ok(await run(args)), /^tmcp(-dev)? \d+\.\d+\.\d+\n$/);
    assert.equal(ok(await run(["--help", "call"])), ok(await run(["call", "-h"])));
    assert.ok(ok(await run(["--help"])).split("\n").length <= 32);
    for (const args of [
      ["list", "--fromat=json"],
      ["--nope"],
      ["call", "x", "--no-pretty"],
      ["call", "x", "--timeout"],
    ]) {
      fails(await run(args), 2, /Unknown flag|needs a value/);
    }
  }
  assert.match(ok(await project.tmcp(["call", "--help"])), /--max-bytes[\s\S]*EXAMPLES/);
  fails(await project.tmcp([]), 2, /tmcp list/);
  fails(await project.tmcp(["init"]), 2, /Unknown command "init". tmcp has list, call/);
  fails(await project.tmcp(["list", "--configpath", "x"]), 2, /Unknown flag --configpath/);
  for (const flags of [
    ["--format", "xml"],
    ["--max-line", "199"],
    ["--timeout", "soon"],
    ["--max-bytes", "5"],
    ["--input", "yes"],
    ["--jobs", "0"],
  ]) {
    fails(await project.tmcp(["call", "x", ...flags]), 2, /takes|An input is/);
  }
});

test("the budget covers help, lists and errors", async () => {
  const project = withTools({ s__t: tool("s", "t", { description: "long ".repeat(900) }) });
  for (const args of [
    ["--help"],
    ["list", "s__t"],
    ["list", "--format", "json"],
    ["call", "語".repeat(900), "--debug"],
    [`--${"x".repeat(900)}`],
  ]) {
    assertWithinBudget(await project.tmcp(args, { env: { TMCP_MAX_LINE: "200" } }), 200);
    assertWithinBudget(await project.tmcp(["--max-line", "200", ...args]), 200);
    await project.tmcp(args);
  }
});

test("only true enables, and a disabled tool appears nowhere", async () => {
  const off = [false, "true", 1, undefined].map((enabled, index) => [
    `s__secret${index}`,
    tool("s", `secret${index}`, { enabled }),
  ]);
  const project = withTools({ s__open: tool("s", "open"), ...Object.fromEntries(off) });
  assert.equal(ok(await project.tmcp(["list"], { cwd: `${project.root}/sub` })), "s__open() Does open\n");
  for (const args of [
    ["list", "s"],
    ["list", "secret"],
    ["list", "s__secret0"],
    ["list", "--format", "json"],
    ["call", "s__secrets"],
  ]) {
    const { stdout, stderr } = await project.tmcp(args);
    assert.doesNotMatch(stdout + stderr, /secret\d/);
  }
  for (const [alias] of off) fails(await project.call(alias), 3, /is disabled/);
  fails(await project.call("constructor"), 2, /no tool constructor/);
});

test("a near name is suggested and bad arguments are explained, with no server started", () => {
  const inputSchema = { type: "object", properties: { zip: { type: "string" } }, required: ["zip"] };
  return withRawServer("stdio", { tools: [{ name: "delete_user", inputSchema }] }, async (project, server) => {
    fails(await project.call("s__delete_users"), 2, /Did you mean s__delete_user\?/);
    const wrong = await project.call("s__delete_user", { zip: 5 }, ["--format", "ndjson"]);
    fails(wrong, 2, /"zip" must be string.*\nExample: tmcp call s__delete_user '\{"zip":"<zip>"\}'/);
    assert.equal(events(wrong.stdout)[0].code, "usage");
    fails(
      await project.tmcp(["call", "s__delete_user", `${'{"a":'.repeat(1001)}1${"}".repeat(1001)}`]),
      3,
      /limit of 1000 levels/,
    );
    assert.equal(server.pids().length, 1);

    project.write({ "args.json": '\uFEFF{\r\n  "zip": "02134"\r\n}\r\n' });
    for (const form of ["zip=02134", "@args.json", "- < args.json"]) {
      assert.match(
        ok(await project.sh(`tmcp call s__delete_user --format text ${form}`)),
        /"arguments":\{"zip":"02134"\}/,
      );
    }
  });
});

test("json and ndjson lists have the contract's shape", async () => {
  const project = withTools({
    s__a: tool("s", "a", { example_terminal_command: "e" }),
    s__b: tool("s", "b", { description: "x".repeat(3000) }),
  });
  const first = { alias: "s__a", description: "Does a. More.", example_command: "e", parameters: { type: "object" } };
  const { configured_tools: tools, total_count: total } = unmark(
    JSON.parse(ok(await project.tmcp(["list", "--format", "json"]))),
  );
  assert.deepEqual([tools[0], tools[1].description.length, total], [first, 3000, 2]);
  assert.deepEqual(events(ok(await project.tmcp(["list", "--format", "ndjson"])))[2], {
    type: "value",
    path: ["configured_tools", 0],
    value: first,
  });
});

test("a long catalogue becomes a summary by server, which can be narrowed", async () => {
  const many = Array.from({ length: 600 }, (_, index) => [
    `s${index % 3}__tool${index}`,
    tool(`s${index % 3}`, `tool${index}`),
  ]);
  const project = withTools({
    ...Object.fromEntries(many),
    s1__odd: tool("s1", "odd", { description: "Brews \x1b[31mcoffee 天気予報" }),
  });
  assert.match(
    ok(await project.tmcp(["list"])),
    /^601 tools on 3 servers.*tmcp list SERVER.*\ns0 \(200 tools\): tool0, /,
  );
  assert.equal(
    ok(await project.tmcp(["list", "s2"]))
      .trimEnd()
      .split("\n").length,
    200,
  );
  for (const word of ["brewing", "予報"])
    assert.match(ok(await project.tmcp(["list", word, "brews"])), /^s1__odd\(\) Brews \\u001b\[31mcoffee/);
});

test("a missing, broken, oversized, newer or foreign manifest is exit 3", async () => {
  const project = createProject({ files: { "sub/a": "" } });
  fails(await project.tmcp(["list"]), 3, /No terminal-mcp\/tools.json.*tmcp-dev init/);
  for (const [content, pattern] of [
    ['{\n"version": 1,\n<<<<<<< HEAD', /tools.json is not valid JSON.*line 3/],
    ["", /is broken/],
    [
      { version: 1, mcpServers: { s: { command: "x", args: "y" } }, mcpTools: {} },
      /"s" has a "args" that is not an array/,
    ],
    [{ version: 2 }, /needs a newer tmcp/],
    [{ mcpTools: {} }, /from terminal-mcp/],
    [Buffer.from("\uFEFF{}", "utf16le"), /save it as UTF-8/],
  ]) {
    project.write({ "terminal-mcp/tools.json": content });
    fails(await project.tmcp(["list"]), 3, pattern);
  }
  truncateSync(project.manifestPath, 64 * 1024 * 1024 + 1);
  fails(await project.tmcp(["list"]), 3, /limit of 64 MiB/);

  project.write({ "terminal-mcp/tools.json": '\uFEFF// edited\r\n{"version":1,"mcpServers":{},"mcpTools":{},}' });
  ok(await project.tmcp(["list"], { cwd: `${project.root}/sub` }));
  if (process.getuid() !== 0) return;
  chownSync(project.manifestPath, 12345, 12345);
  fails(await project.tmcp(["list"], { cwd: `${project.root}/sub` }), 3, /belongs to another user/);
});

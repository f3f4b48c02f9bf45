// What must hold on every transport.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { until } from "../support/executables.js";
import { createProject, events, fails, ok, rawHttp, rawStdio } from "../support/project.js";

const BIG = "7960607143101464576";
const QUESTION = {
  message: "Which?",
  requestedSchema: {
    type: "object",
    properties: { name: { type: "string" }, size: { type: "integer", default: 3 } },
    required: ["name"],
  },
};

for (const [transport, keepAlive] of [
  ["stdio", "0"],
  ["stdio", "60"],
  ["json", "0"],
  ["sse", "0"],
  ["sse", "60"],
  ["legacy", "0"],
]) {
  describe(`${transport}${keepAlive === "0" ? "" : ", kept"}`, () => {
    let project;
    let server;
    const callsTo = (name) => server.calls().filter(({ params }) => params.name === name);

    before(async () => {
      server = transport === "stdio" ? rawStdio() : await rawHttp({ http: transport });
      project = await createProject({ servers: { s: server.config }, env: { TMCP_KEEP_ALIVE: keepAlive } }).init();
    });
    after(async () => {
      await project.dev(["stop"]);
      await server.stop();
    });

    test("numbers keep every digit in both directions", async () => {
      const wire = ok(await project.tmcp(["call", "s__wire", `{"id": ${BIG},\n"x":1.10}`, "--format", "text"]));
      assert.ok(wire.includes(`"arguments":{"id":${BIG},"x":1.10}`), wire);
      const result = `{"content":[],"structuredContent":{"id":${BIG},"x":1e400}}`;
      assert.equal(ok(await project.call("s__raw", { result })), `${result}\n`);
    });

    test("a call sends no probe and no tools/list", async () => {
      const before = server.received().length;
      ok(await project.call("s__count"));
      const methods = server
        .received()
        .slice(before)
        .flatMap(({ method }) => method ?? []);
      assert.deepEqual(
        methods,
        keepAlive === "0" ? ["initialize", "notifications/initialized", "tools/call"] : ["tools/call"],
      );
    });

    test("a tool's error and a JSON-RPC error exit 1 with the server's words, and ran once", async () => {
      const failed = await project.call("s__fail");
      assert.deepEqual([failed.code, JSON.parse(failed.stdout).content[0].text], [1, "upstream timeout"]);
      const rejected = await project.call("s__reject", {}, ["--format", "ndjson"]);
      fails(rejected, 1, /no such row/);
      assert.equal(events(rejected.stdout).at(-1).code, "tool_error");
      assert.deepEqual([callsTo("fail").length, callsTo("reject").length], [1, 1]);
    });

    test("silence ends a call with exit 6, and the server is told to cancel", async () => {
      fails(await project.call("s__hang", {}, ["--timeout", "0.3"]), 6, /silent for 0.3 s.*may have run/);
      const { id } = callsTo("hang").at(-1);
      await until(() =>
        server.received().some(({ method, params }) => method === "notifications/cancelled" && params.requestId === id),
      );
    });

    for (const [signal, code] of [
      ["SIGINT", 130],
      ["SIGTERM", 143],
    ]) {
      test(`${signal} cancels the call and exits ${code}`, async () => {
        const cancellations = () =>
          server.received().filter(({ method }) => method === "notifications/cancelled").length;
        const [calls, cancelled] = [callsTo("hang").length, cancellations()];
        const running = project.start("tmcp", ["call", "s__hang", "--format", "ndjson"]);
        await until(() => callsTo("hang").length > calls);
        running.child.kill(signal);
        const result = await running.done;
        fails(result, code, /told to cancel/);
        assert.equal(events(result.stdout).at(-1).type, "error");
        await until(() => cancellations() > cancelled);
      });
    }

    test("a reply that is cut off, malformed or too deep is exit 6 with nothing on stdout", async () => {
      const frame = (json) => ({ stdio: `${json}\n`, json })[transport] ?? `data: ${json}\n\n`;
      const deep = `{"a":${"[".repeat(1000)}${"]".repeat(1000)}}`;
      for (const [tool, args, pattern] of [
        [
          "garble",
          { bytes: frame('{"jsonrpc":"2.0","id":$ID,"result":{"content":[').trimEnd(), ending: "cut" },
          /may have run/,
        ],
        ["raw", { result: '{"a":NaN}' }, /not valid JSON/],
        ["raw", { result: "[]" }, /not an object/],
        ["raw", { result: deep }, /limit of 1000 levels/],
      ]) {
        const before = callsTo(tool).length;
        const result = await project.call(`s__${tool}`, args, ["--timeout", "20"]);
        fails(result, 6, pattern);
        assert.deepEqual([result.stdout, callsTo(tool).length], ["", before + 1]);
      }
    });

    if (transport === "json") return;

    test("progress arrives while the tool runs, and restarts the timeout", async () => {
      const running = project.start("tmcp", [
        "call",
        "s__slow",
        '{"steps":8,"ms":200}',
        "--timeout",
        "1",
        "--format",
        "ndjson",
      ]);
      await until(() => running.stdout.includes('"progress":1,'));
      assert.ok(!running.stdout.includes('"end"'));
      assert.deepEqual(events(ok(await running.done)).at(-1), { type: "end", isError: false });
    });

    test("a long log is split into events within the budget", async () => {
      const data = "word 語 ".repeat(1000);
      const logs = events(ok(await project.call("s__log", { data }, ["--format", "ndjson"]))).filter(
        ({ type }) => type === "log",
      );
      assert.equal(logs.map(({ message }) => message).join(""), data);
    });

    test("a question is shown and never answered, until --input does, with the defaults", async () => {
      fails(
        await project.call("s__ask", { questions: [QUESTION] }),
        7,
        /Which\?\n.*name \(string, required\)[\s\S]*partly run.*--input/,
      );
      assert.ok(server.received().every(({ result }) => !result?.action));
      const answer = (questions, input) =>
        project.call("s__ask", { questions }, ["--input", input, "--format", "data"]);
      assert.deepEqual(JSON.parse(ok(await answer([QUESTION], '{"name":"a"}'))), [
        { action: "accept", content: { name: "a", size: 3 } },
      ]);
      fails(await answer([QUESTION], '{"size":1}'), 7, /lacks name/);
      fails(await answer([QUESTION, QUESTION], '{"name":"a"}'), 7, /one answer for each question/);
      assert.equal(JSON.parse(ok(await answer([QUESTION, QUESTION], '[{"name":"a"},"decline"]')))[1].action, "decline");
    });

    test("the project root is offered as a root", async () => {
      assert.equal(JSON.parse(await project.text("s__roots")).roots[0].uri, `file://${project.root}`);
    });
  });
}

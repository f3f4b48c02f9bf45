import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/executables.js";
import { createProject, events, fails, ok, rawStdio, withRawServer } from "../support/project.js";
import { isRunning } from "../support/scratch.js";

const noneLeft = (server) => assert.deepEqual(server.pids().filter(isRunning), []);

test("a slow reader gets every byte, and one that leaves early ends the call quietly", () =>
  withRawServer("stdio", {}, async (project, server) => {
    const call = (args) => `{ tmcp call ${args}; echo "exit $?" >&2; }`;
    const slow = await project.sh(`${call(`s__big '{"bytes":300000}' --format text`)} | { sleep 2; wc -c; }`);
    assert.deepEqual([slow.stdout.trim(), slow.stderr], ["300000", "exit 0\n"]);
    for (const args of [`s__big '{"bytes":3000000}'`, `s__slow '{"steps":1000,"ms":20}' --format ndjson`]) {
      assert.equal((await project.sh(`${call(args)} | head -1`)).stderr, "exit 0\n");
    }
    noneLeft(server);
  }));

test("a signal ends a call whose reader has stalled", () =>
  withRawServer("stdio", {}, async (project, server) => {
    const script = `mkfifo out; exec 3<>out; tmcp call s__big '{"bytes":3000000}' >out & head -c 1 <&3 >/dev/null; kill $!; wait $!`;
    assert.equal((await project.sh(script)).code, 143);
    noneLeft(server);
  }));

test("a signal ends an endless batch of short lines, whether its reader stalls or never makes it wait", () =>
  withRawServer("stdio", {}, async (project, server) => {
    for (const [line, reader] of [
      ['{"tool":"s__big","args":{"bytes":2000}}', "sleep 20"],
      ["no call", "cat"],
    ]) {
      const script = `
        exec >/dev/null 2>&1; rm -f out; mkfifo out
        yes '${line}' | tmcp call --batch >out & batch=$!
        exec 3<out; head -c 1 <&3
        ${reader} <&3 & reader=$!
        sleep 1; kill $batch
        { sleep 10; kill -9 $batch; } & watchdog=$!
        wait $batch; code=$?; kill $watchdog $reader; exit $code`;
      assert.equal((await project.sh(script)).code, 143);
    }
    noneLeft(server);
  }));

test("a banner or stray JSON is skipped, and shown with --debug", () =>
  withRawServer("stdio", { banner: 'Welcome!\n{"status":200}\n[1]\n\nStarting... ' }, async (project) => {
    const quiet = await project.call("s__count");
    assert.deepEqual([quiet.code, quiet.stderr], [0, ""]);
    assert.match(
      (await project.call("s__count", {}, ["--debug"])).stderr,
      /Welcome![\s\S]*"status":200[\s\S]*Starting/,
    );
  }));

test("a wrapped server that ignores its input's end and SIGTERM is ended, after the result", async () => {
  const server = rawStdio({ stubborn: true });
  const project = await createProject({
    servers: { s: { command: "sh", args: ["-c", 'node "$@"; true', "sh", ...server.config.args] } },
  }).init();
  const running = project.start("tmcp", ["call", "s__count"]);
  await until(() => running.stdout.endsWith("\n"));
  assert.ok(isRunning(server.pids().at(-1)));
  ok(await running.done);
  noneLeft(server);
});

test("a crash is exit 6 with the status and last words, free of secrets and control characters", async () => {
  const server = rawStdio();
  const project = await createProject({
    servers: { s: { ...server.config, env: { API_KEY: "sk-very-secret" } } },
  }).init();
  const words = `\x1b]0;title\x07 key sk-very-secret ${"long ".repeat(900)}`;
  for (const flags of [[], ["--debug"]]) {
    const { code, stderr } = await project.call("s__crash", { words }, flags);
    assert.equal(code, 6);
    assert.match(
      stderr,
      /exited with status 3.*may have run[\s\S]*\\u001b\]0;title\\u0007 key \$\{TMCP_S_API_KEY\} long/,
    );
    assert.ok(!stderr.includes("sk-very-secret") && !stderr.includes("\x1b"));
  }
});

test("a server that cannot start, dies at once or never answers is exit 5", () =>
  withRawServer("stdio", {}, async (project) => {
    for (const [entry, pattern] of [
      [{ command: "no-such-program" }, /not sent[\s\S]*no-such-program was not found/],
      [{ command: "./.mcp.json" }, /not executable/],
      [{ command: "node", cwd: "nowhere" }, /nowhere does not exist/],
      [{ command: "sh", args: ["-c", "echo no config >&2; exit 2"] }, /status 2.*not sent[\s\S]*no config/],
      [{ command: "sleep", args: ["60"], connectTimeoutMs: 300 }, /did not answer within 0.3 s/],
      [{ command: "yes", connectTimeoutMs: 300 }, /did not answer within 0.3 s/],
    ]) {
      project.editManifest(({ mcpServers }) =>
        Object.assign(mcpServers, { s: { ...entry, protocolVersion: "2025-11-25" } }),
      );
      fails(await project.call("s__count"), 5, pattern);
    }
  }));

test("an endless line is refused at the limit", () =>
  withRawServer("stdio", {}, async (project, server) => {
    fails(await project.call("s__garble", { bytes: "x".repeat(100_000), ending: "repeat" }), 6, /limit of 512 MiB/);
    noneLeft(server);
  }));

test("a server gets its own variables, those it names and the baseline, in the project root", async () => {
  const { config } = rawStdio();
  const s = { ...config, args: [...config.args, "${NAMED}", "-e", "FORWARDED"], env: { OWN: "${SOURCE}" } };
  const env = {
    NAMED: "n",
    FORWARDED: "f",
    SOURCE: "s",
    OTHER_TOKEN: "no",
    NODE_OPTIONS: "",
    HTTPS_PROXY: "http://127.0.0.1:1",
    TZ: "UTC",
  };
  const project = await createProject({ servers: { s }, env, files: { "sub/dir/a": "" } }).init();
  const about = JSON.parse(await project.text("s__about", {}, { cwd: `${project.root}/sub/dir` }));
  const expected = [
    "FORWARDED",
    "HOME",
    "HTTPS_PROXY",
    "NAMED",
    "OWN",
    "PATH",
    "SOURCE",
    "TMPDIR",
    "TZ",
    "XDG_RUNTIME_DIR",
  ];
  assert.deepEqual([Object.keys(about.env).sort(), about.env.OWN, about.cwd], [expected, "s", project.root]);
});

test("log lines that quote messages are not taken for messages", () =>
  withRawServer("stdio", { chatty: true }, async (project) => {
    assert.match(await project.text("s__roots"), /file:/);
  }));

test("time spent waiting for our own reader is not the server's silence", () =>
  withRawServer("stdio", {}, async (project) => {
    const args = JSON.stringify({ steps: 2000, ms: 0, message: "x".repeat(1000) });
    const late = await project.sh(`tmcp call s__slow '${args}' --format ndjson --timeout 1 | { sleep 3; tail -1; }`);
    assert.equal(late.stdout, '{"type":"end","isError":false}\n');
    ok(await project.call("s__slow", { steps: 8, ms: 200, message: null }, ["--timeout", "1"]));
  }));

test("a batch runs nothing more once its output cannot be written", { skip: process.platform !== "linux" }, () =>
  withRawServer("stdio", {}, async (project, server) => {
    fails(
      await project.sh("tmcp call --batch >/dev/full", { input: '{"tool":"s__count"}\n'.repeat(3) }),
      6,
      /Cannot write/,
    );
    assert.equal(server.calls().length, 1);
  }),
);

test("of two running calls, a question goes to the one that asked", () =>
  withRawServer("stdio", {}, async (project) => {
    const input =
      '{"tool":"s__slow","args":{"steps":5,"silent":true}}\n{"tool":"s__ask","args":{"questions":[{"message":"Delete?"}]}}\n';
    const all = events((await project.tmcp(["call", "--batch", "--jobs", "2"], { input })).stdout);
    const endings = all.filter(({ type }) => type === "end" || type === "error").map(({ id, code }) => [id, code]);
    assert.deepEqual(endings, [
      [1, undefined],
      [2, "input_required"],
    ]);
  }));

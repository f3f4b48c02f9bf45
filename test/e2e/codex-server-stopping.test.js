import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { withCodex } from "../codex/session.js";
import { REPOSITORY, until } from "../support/executables.js";
import { hang, say, shell } from "../support/mock-model.js";
import { isRunning } from "../support/scratch.js";

const FAKE = { CODEX_CMD: join(REPOSITORY, "test/fixtures/fake-codex.js") };

/** Has the real Codex start a long command, and gives the ids of Codex and of the command. */
async function beginLongCommand({ connect, model, workspace }) {
  model.steps.push(shell("echo $PPID $$ > pids.new && mv pids.new pids && exec sleep 60", { yield_time_ms: 30_000 }));
  const server = await connect();
  // Unsandboxed, a command has this machine's process ids and would outlive a Codex that was simply killed.
  const { id } = server.begin("codex", { prompt: "wait", sandbox: "danger-full-access" });
  const file = join(workspace, "pids");
  await until(() => existsSync(file));
  const pids = readFileSync(file, "utf8").trim().split(" ");
  assert.deepEqual(pids.map(isRunning), [true, true]);
  return { server, id, pids };
}

test("a timeout is an error that names the thread", () =>
  withCodex({ steps: [hang()] }, async ({ connect }) => {
    const server = await connect([], { CODEX_CLI_MCP_SLIM_TIMEOUT: "3" });
    const { isError, text, threadId } = await server.call("codex", { prompt: "wait" });
    assert.equal(isError, true);
    assert.match(text, /^\[ERROR\] codex failed: timeout after 3s\n\nreturncode=-?\d+\n/);
    assert.ok(text.includes(`[codex] thread_id=${threadId} status=UNKNOWN`), text);
  }));

test("a cancel stops Codex and its command, sends no result, and leaves the thread open to a reply", () =>
  withCodex({}, async (context) => {
    const { server, id, pids } = await beginLongCommand(context);
    server.notify("notifications/cancelled", { requestId: id });
    await until(() => !pids.some(isRunning));

    context.model.steps.push(say("resumed"));
    const thread_id = server.progress()[0].message.replace("thread_id=", "");
    assert.match((await server.call("codex-reply", { thread_id, prompt: "go on" })).text, /^resumed\n/);
    assert.ok(server.messages().every((message) => message.id !== id));
  }));

const ENDINGS = {
  "the end of stdin": ({ running }) => running.child.stdin.end(),
  SIGTERM: ({ running }) => running.child.kill("SIGTERM"),
  "a closed stdout": ({ running, request }) => {
    running.child.stdout.once("close", () => request("ping")).destroy();
  },
};

for (const [name, end] of Object.entries(ENDINGS)) {
  test(`${name} ends the server, Codex and its command`, () =>
    withCodex({}, async (context) => {
      const { server, pids } = await beginLongCommand(context);
      end(server);
      assert.equal((await server.running.done).code, 0);
      assert.deepEqual(pids.filter(isRunning), []);
    }));
}

test("processes that ignore SIGTERM are killed, in Codex's group or out of it", () =>
  withCodex({}, async ({ connect }) => {
    const server = await connect([], FAKE);
    server.begin("codex", { prompt: "ignore SIGTERM" });
    const { message } = await until(() => server.progress().find((update) => update.message.includes("pids")));
    const pids = message.match(/\d+/g);
    assert.deepEqual(pids.map(isRunning), [true, true, true]);
    await server.close();
    assert.deepEqual(pids.filter(isRunning), []);
  }));

test("a child left holding Codex's output is stopped", () =>
  withCodex({}, async ({ connect }) => {
    const result = await (await connect([], FAKE)).call("codex", { prompt: "leave a child" });
    assert.match(result.text, /^\d+\n\n\[codex\] thread_id=\S+ status=completed$/);
    assert.equal(isRunning(result.structuredContent.content), false);
  }));

test("exit 0 is an error when the turn failed, never ended or lost its message, and so is another thread", () =>
  withCodex({}, async ({ connect }) => {
    const server = await connect([], FAKE);
    for (const [prompt, expected] of [
      ["fail with exit 0", /^\[ERROR\] codex failed\n\nreturncode=0\n\nerrors:\nquota used up\n.*status=failed/s],
      ["end early", /^\[ERROR\] codex failed\n.*half an answer.*status=UNKNOWN/s],
      ["long message", /^\[ERROR\] codex failed\n.*Skipped a line[^\n]*\n\n\[codex\]/s],
    ]) {
      const result = await server.call("codex", { prompt });
      assert.equal(result.isError, true);
      assert.match(result.text, expected);
    }
    const thread_id = "11111111-1111-4111-8111-111111111111";
    const reply = await server.call("codex-reply", { thread_id, prompt: "wrong thread" });
    assert.match(reply.text, /^\[ERROR\] codex failed: Codex did not resume thread 1{8}/);
    assert.equal(reply.threadId, undefined);
  }));

test("a 600 MiB line is skipped without being held in memory", () =>
  withCodex({}, async ({ connect }) => {
    const server = await connect([], FAKE);
    assert.match((await server.call("codex", { prompt: "long command output" })).text, /^survived\n/);
    if (process.platform !== "linux") return;
    const [, peakKib] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.running.child.pid}/status`, "utf8"));
    assert.ok(peakKib < 400 * 1024, `${peakKib} KiB`);
  }));

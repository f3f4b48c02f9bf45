import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { withCodex } from "../codex/session.js";
import { commandFor, run, until } from "../support/executables.js";
import { commandOutputs, dropStream, httpError, messageTexts, REAL_CODEX, say, shell } from "../support/mock-model.js";
import { scratch } from "../support/scratch.js";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const imageCount = (request) => JSON.stringify(request.input).split('"type":"input_image"').length - 1;

test("the SDK's client gets the final message, the metadata line and progress", () =>
  withCodex({ steps: [shell("echo working"), say("first", "final ✓")] }, async ({ workspace, env }) => {
    const [command, ...args] = commandFor("tmcp-codex");
    const client = new Client({ name: "test", version: "0" });
    const options = { command, args, cwd: workspace, env: { ...env, CODEX_CMD: REAL_CODEX }, stderr: "ignore" };
    await client.connect(new StdioClientTransport(options));
    try {
      const { tools } = await client.listTools();
      assert.deepEqual(
        tools.map(({ name }) => name),
        ["codex", "codex-reply"],
      );

      const updates = [];
      const onprogress = (update) => updates.push(update);
      const result = await client.callTool({ name: "codex", arguments: { prompt: "go" } }, undefined, { onprogress });
      const { threadId } = result.structuredContent;
      const metadata = `thread_id=${threadId} status=completed input_tokens=200 cached_input_tokens=80 output_tokens=20`;
      assert.deepEqual(result, {
        content: [{ type: "text", text: `final ✓\n\n[codex] ${metadata}` }],
        structuredContent: { threadId, content: "final ✓" },
        isError: false,
      });
      assert.ok(updates.some(({ message }) => /^command_execution \w+: .*echo working/.test(message)));
      assert.ok(updates.every(({ progress }, index) => progress === index + 1));
    } finally {
      await client.close();
    }
  }));

test("the prompt and env reach Codex but not the log, and no progress is sent unasked", () =>
  withCodex({ steps: [shell("echo $GREETING"), say("done")] }, async ({ connect, model }) => {
    const server = await connect(["-c", "model_reasoning_effort=low"]);
    const prompt = `--help $(secret prompt) ${"é".repeat(200_000)}`;
    const config = ["model_reasoning_effort=high", `developer_instructions=${"long ".repeat(1000)}`];
    const result = await server.call("codex", { prompt, config, env: { GREETING: "secret value" } });

    assert.equal(result.isError, false, result.text);
    assert.equal(messageTexts(model.requests[0]).at(-1), prompt);
    assert.equal(model.requests[0].reasoning.effort, "high");
    assert.match(commandOutputs(model.requests[1])[0], /secret value/);
    assert.deepEqual(server.progress(), []);
    const { code, stderr } = await server.close();
    assert.equal(code, 0);
    assert.match(stderr, /"exec","-c","model_reasoning_effort=low","-c","model_reasoning_effort=high"/);
    assert.doesNotMatch(stderr, /secret/);
    assert.ok(stderr.split("\n").every((line) => Buffer.byteLength(line) <= 1550));
  }));

test("a reply continues its thread after a restart, and an unknown id starts none", () =>
  withCodex({ steps: [say("one"), say("two")] }, async ({ connect, model }) => {
    const first = await connect();
    const { threadId } = await first.call("codex", { prompt: "remember this" });
    await first.close();

    const second = await connect(["-m", "server-model"]);
    const reply = await second.call("codex-reply", {
      thread_id: threadId.toUpperCase(),
      prompt: "and?",
      model: "mine",
    });
    assert.deepEqual(reply.structuredContent, { threadId, content: "two" });
    assert.ok(messageTexts(model.requests[1]).includes("remember this"));
    assert.equal(model.requests[1].model, "mine");

    for (const [thread_id, reason] of [
      ["11111111-1111-4111-8111-111111111111", /no rollout found/],
      ["my-thread", /names no thread/],
    ]) {
      const unknown = await second.call("codex-reply", { thread_id, prompt: "hello?" });
      assert.equal(unknown.isError, true);
      assert.match(unknown.text, reason);
    }
    assert.equal(model.requests.length, 2);
  }));

test("a model failure gives the return code, the error once, the output so far and the argv", () =>
  withCodex({ steps: [dropStream("so far"), httpError(400, "no such effort")] }, async ({ connect }) => {
    const { text, isError, threadId } = await (await connect()).call("codex", { prompt: "go" });
    assert.equal(isError, true);
    assert.match(text, /^\[ERROR\] codex failed\n\nreturncode=1\n\nerrors:\n/);
    assert.equal(text.split("no such effort").length, 2);
    assert.match(text, /last agent message:\nso far\n/);
    const argv = JSON.stringify([REAL_CODEX, "exec", "--json", "-"]);
    assert.ok(text.endsWith(`[codex] thread_id=${threadId} status=failed\n\nargv: ${argv}`), text);
  }));

test("a retried stream and a turn with no message are no failures", () =>
  withCodex({ steps: [dropStream("lost"), say("recovered"), say()] }, async ({ connect }) => {
    const server = await connect();
    const { result } = await server.begin("codex", { prompt: "go" }).reply;
    assert.equal(result.isError, false);
    assert.match(result.content[0].text, /^recovered\n\n\[codex\] [^\n]*status=completed[^\n]*$/);
    assert.ok(server.progress().some(({ message }) => message.includes("Reconnecting")));

    const silent = await server.call("codex", { prompt: "go" });
    assert.equal(silent.isError, false);
    assert.match(silent.text, /^\[WARNING\] .*\n\n\[codex\] thread_id=/);
  }));

test("a missing or logged-out Codex is explained", () =>
  withCodex({ steps: [httpError(401, "no token"), httpError(401, "no token")] }, async ({ connect, root }) => {
    const loggedOut = await (await connect()).call("codex", { prompt: "go" });
    assert.equal(loggedOut.isError, true);
    assert.match(loggedOut.text, /Run `codex login`/);

    for (const CODEX_CMD of [join(root, "absent"), "absent-codex", join(root, "home/.codex/config.toml")]) {
      const missing = await (await connect([], { CODEX_CMD })).call("codex", { prompt: "go" });
      assert.equal(missing.isError, true);
      assert.match(missing.text, /^\[ERROR\] codex failed: could not run .*set CODEX_CMD/);
    }
  }));

test("the server's flags win, and the schema and the result say so", () =>
  withCodex({ steps: [say("done")], files: { "pinned/file": "" } }, async ({ connect, model, root }) => {
    const pinned = join(root, "pinned");
    const server = await connect([`-C${pinned}`, "--model=gpt-5.5", "--skip-git-repo-check"]);
    const { result: listing } = await server.request("tools/list").reply;
    assert.match(listing.tools[0].inputSchema.properties.model.description, /Ignored.*--model=gpt-5\.5/);
    assert.doesNotMatch(listing.tools[1].inputSchema.properties.model.description, /Ignored/);

    const result = await server.call("codex", { prompt: "go", cd: root, model: "other", skip_git_repo_check: true });
    assert.deepEqual(result.structuredContent.ignoredParameters, [
      { name: "cd", value: root, serverValue: pinned },
      { name: "model", value: "other", serverValue: "gpt-5.5" },
      { name: "skip_git_repo_check", value: true, serverValue: true },
    ]);
    assert.match(result.text, /status=completed.*\nmodel="other"; this server runs with --model=gpt-5\.5\n/s);
    assert.equal(model.requests[0].model, "gpt-5.5");
    assert.ok(messageTexts(model.requests[0]).join().includes(`<cwd>${pinned}</cwd>`));
  }));

test("images and output schemas reach the model in a turn and in a reply", () => {
  const schema = (name) => ({ type: "object", properties: { [name]: { type: "string" } } });
  const files = { "workspace/sub/a.png": PIXEL, "workspace/b.png": PIXEL, "workspace/schema.json": schema("second") };
  return withCodex({ steps: [say("{}"), say("{}")], files }, async ({ connect, model, workspace }) => {
    const TMPDIR = scratch();
    const server = await connect(["-i", join(workspace, "b.png")], { TMPDIR });
    const first = { prompt: "look", cd: "sub", images: ["a.png", "../b.png"], output_schema: schema("first") };
    const { threadId } = await server.call("codex", first);
    assert.equal(imageCount(model.requests[0]), 3);
    assert.deepEqual(model.requests[0].text.format.schema, schema("first"));
    assert.ok(!readdirSync(TMPDIR).some((name) => name.startsWith("tmcp-codex-")));

    const second = { thread_id: threadId, prompt: "again", images: ["b.png"], output_schema: "schema.json" };
    assert.equal((await server.call("codex-reply", second)).threadId, threadId);
    assert.equal(imageCount(model.requests[1]), 5);
    assert.deepEqual(model.requests[1].text.format.schema, schema("second"));

    assert.match((await server.call("codex", { prompt: "look", images: ["no.png"] })).text, /no\.png does not exist/);
    assert.match((await server.call("codex", { prompt: "look", images: ["a,b.png"] })).text, /comma/);
  });
});

test("calls run at the same time", () =>
  withCodex({}, async ({ connect, model }) => {
    const held = [];
    const hold = (response, request) => held.push(() => say(`re: ${messageTexts(request).at(-1)}`)(response));
    model.steps.push(hold, hold);
    const server = await connect();
    const calls = ["a", "b"].map((prompt) => server.call("codex", { prompt }));
    await until(() => held.length === 2);
    for (const release of held) release();
    const answers = (await Promise.all(calls)).map((result) => result.structuredContent.content);
    assert.deepEqual(answers, ["re: a", "re: b"]);
  }));

test("a read-only server stays read-only", () =>
  withCodex({ steps: [shell("touch made"), say("done")] }, async ({ connect, model, workspace }) => {
    const server = await connect(["-s", "read-only"]);
    const result = await server.call("codex", { prompt: "write", sandbox: "danger-full-access" });
    assert.equal(result.structuredContent.ignoredParameters[0].serverValue, "read-only");
    assert.match(commandOutputs(model.requests[1])[0], /Read-only file system|not permitted/);
    assert.equal(existsSync(join(workspace, "made")), false);

    for (const widening of [{ extra_args: ["--yolo"] }, { config: ["sandbox_mode=x"] }, { env: { CODEX_HOME: "." } }]) {
      for (const [tool, thread] of [["codex"], ["codex-reply", { thread_id: result.threadId }]]) {
        const refused = await server.call(tool, { prompt: "write", ...thread, ...widening });
        assert.equal(refused.isError, true);
        assert.match(refused.text, /could widen this server's read-only sandbox/);
      }
    }
    assert.equal(model.requests.length, 2);
  }));

test("a workspace-write server writes only in its directory, even for a thread begun elsewhere", () => {
  // The scratch folder may be in /tmp, which workspace-write otherwise allows.
  const config = "sandbox_workspace_write = { exclude_slash_tmp = true, exclude_tmpdir_env_var = true }";
  const files = { "outside/file": "", "added/file": "" };
  return withCodex({ config, files }, async ({ connect, model, root, workspace }) => {
    const [outside, added] = [join(root, "outside"), join(root, "added")];
    model.steps.push(say("begun"), shell(`touch here ${outside}/there ${added}/there`), say("done"));
    const elsewhere = { cd: outside, add_dir: [added], sandbox: "workspace-write", skip_git_repo_check: true };
    const { threadId } = await (await connect()).call("codex", { prompt: "a", ...elsewhere });

    const server = await connect(["--sandbox=workspace-write"]);
    assert.match((await server.call("codex", { prompt: "b", cd: outside })).text, /^\[ERROR\] refused: `cd`/);
    assert.equal((await server.call("codex-reply", { thread_id: threadId, prompt: "c" })).isError, false);
    assert.equal(existsSync(join(workspace, "here")), true);
    assert.deepEqual([readdirSync(outside), readdirSync(added)], [["file"], ["file"]]);

    model.steps.push(shell("mkdir -p sub/.codex && touch sub/.codex/config.toml"), say("done"));
    await server.call("codex", { prompt: "d" });
    assert.equal(existsSync(join(workspace, "sub/.codex/config.toml")), true);
    assert.match((await server.call("codex", { prompt: "e", cd: "sub" })).text, /^\[ERROR\] refused: `cd`/);
  });
});

test("a malformed message is survived and not logged, and the log level is obeyed", () =>
  withCodex({ steps: [say("done")] }, async ({ connect }) => {
    const server = await connect([], { CODEX_CLI_MCP_SLIM_LOG_LEVEL: "WARNING" });
    server.running.child.stdin.write("secret, not JSON\n");
    assert.equal((await server.call("codex", { prompt: "go" })).isError, false);
    const { stderr } = await server.close();
    assert.match(stderr, /WARNING could not handle a message/);
    assert.doesNotMatch(stderr, /secret|INFO/);
  }));

test("--help, --version and a bad setting end at once", async () => {
  const command = commandFor("tmcp-codex");
  assert.match((await run([...command, "--help"])).stdout, /^Usage: tmcp-codex/);
  assert.match((await run([...command, "--version"])).stdout, /^tmcp-codex \d+\.\d+\.\d+\S*\n$/);
  const bad = await run(command, { env: { ...process.env, CODEX_CLI_MCP_SLIM_TIMEOUT: "soon" } });
  assert.deepEqual([bad.code, bad.stdout], [2, ""]);
  assert.match(bad.stderr, /CODEX_CLI_MCP_SLIM_TIMEOUT must be/);
});

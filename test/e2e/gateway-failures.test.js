import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import {
  callOf,
  cancellationsAt,
  sandboxFor,
  send,
  sendRaw,
  startGateway,
  textOf,
  withGateway,
} from "../dev/gateway/harness.js";
import { until } from "../support/executables.js";
import { createProject, fails, rawHttp, rawStdio } from "../support/project.js";
import { isRunning } from "../support/scratch.js";

const KEY = "sk-upstream-4f9a71c2";

describe("a failure behind the gateway", () => {
  let local, remote, project, gateway, sandbox, original;

  before(async () => {
    local = rawStdio();
    remote = await rawHttp({ key: KEY });
    const servers = {
      local: local.config,
      remote: { url: remote.url, headers: { Authorization: "Bearer ${REMOTE_KEY}" } },
    };
    project = await createProject({ servers, env: { REMOTE_KEY: KEY, OTHER_KEY: "sk-other-77aa01" } }).init();
    original = project.read("terminal-mcp/tools.json");
    gateway = await startGateway(project);
    sandbox = await sandboxFor(project, gateway.url);
  });
  after(() => Promise.all([gateway?.stop(), remote?.stop()]));

  /** The call fails with this code, and only the operator is told `hidden`. */
  async function failsDiscreetly(alias, code, hidden, args = {}) {
    const result = await sandbox.call(alias, args, ["--debug"]);
    writeFileSync(project.manifestPath, original);
    assert.equal(result.code, code, result.stderr);
    for (const secret of [hidden, KEY, "sk-other", project.root, "raw-server", `:${remote.port}`]) {
      assert.ok(!(result.stdout + result.stderr).includes(secret), `${secret} is in ${result.stderr}`);
    }
    await until(() => gateway.running.stderr.includes(hidden));
  }
  const editServer = (name, change) =>
    project.editManifest(({ mcpServers }) => Object.assign(mcpServers[name], change));

  test("a crash is not repeated and shows no stderr, and the next call restarts the server", async () => {
    await failsDiscreetly("local__crash", 6, "last words", { words: "last words" });
    assert.equal(await sandbox.text("local__count"), "1");
    assert.deepEqual(
      local.calls().map(({ params }) => params.name),
      ["crash", "count"],
    );
  });

  test("a server that cannot start shows no command", async () => {
    editServer("local", { command: "/private/no-such-command" });
    await failsDiscreetly("local__echo", 5, "/private/no-such-command");
  });

  test("a refused key is not shown", async () => {
    editServer("remote", { headers: { Authorization: "Bearer ${OTHER_KEY}" } });
    await failsDiscreetly("remote__echo", 4, "bad key");
  });

  test("an unset variable is not named", async () => {
    editServer("remote", { headers: { Authorization: "Bearer ${NEVER_SET}" } });
    await failsDiscreetly("remote__echo", 3, "NEVER_SET");
  });

  test("a broken manifest shows no path, and the gateway recovers", async () => {
    writeFileSync(project.manifestPath, "{ broken");
    const listed = await send(gateway.url, '{"jsonrpc":"2.0","id":1,"method":"tools/list"}');
    assert.match(listed.json().error.message, /^The gateway could not read its manifest; its log/);
    await failsDiscreetly("local__echo", 3, project.manifestPath);
    assert.equal(await sandbox.text("local__echo"), "{}");
  });

  test("a key that a tool's error quotes is hidden", async () => {
    for (const alias of ["remote__fail", "remote__reject"]) {
      const reply = await gateway.call(alias, { message: `Bearer ${KEY} has expired` });
      assert.match(JSON.stringify(reply), /\$\{\w+\} has expired/);
    }
  });

  test("a key that is replaced during a call is still hidden in that call's error", async () => {
    const onceExists = join(project.root, "replaced");
    const reply = gateway.call("remote__fail", { message: `Bearer ${KEY} has expired`, onceExists });
    await until(() => remote.calls().some(({ params }) => params.arguments.onceExists));
    editServer("remote", { headers: { Authorization: "Bearer ${OTHER_KEY}" } });
    await failsDiscreetly("remote__echo", 4, "bad key");
    writeFileSync(onceExists, "");
    assert.match(JSON.stringify(await reply), /\$\{\w+\} has expired/);
  });

  test("a server that is down shows no address", async () => {
    await remote.stop();
    editServer("remote", { timeoutMs: 60_000 });
    await failsDiscreetly("remote__echo", 5, remote.url);
  });

  test("a manifest that is removed does not bring in a parent project's", async () => {
    project.write({ "inner/terminal-mcp/tools.json": { version: 1, mcpServers: {}, mcpTools: {} } });
    const cwd = join(project.root, "inner");
    const inner = await startGateway({
      start: (role, args, options) => project.start(role, args, { ...options, cwd }),
    });
    try {
      renameSync(join(cwd, "terminal-mcp"), join(cwd, "moved"));
      assert.equal((await inner.call("local__echo")).error?.data["tmcp/failure"], "setup");
    } finally {
      await inner.stop();
    }
  });
});

describe("stopping the gateway", () => {
  test("SIGTERM lets a call finish, audits it, ends the server and exits 0", () =>
    withGateway([], async ({ gateway, server }) => {
      // Enough audit lines that stdout is no longer written to directly.
      for (let round = 0; round < 2; round++)
        await Promise.all(Array.from({ length: 120 }, () => gateway.call("s__echo")));
      const slow = gateway.call("s__slow", { ms: 1000 });
      await until(() => server.calls().some(({ params }) => params.name === "slow"));
      const stopped = gateway.stop();
      await until(() => gateway.running.stderr.includes("Stopping"));
      await assert.rejects(gateway.call("s__echo"));
      assert.equal(textOf(await slow), "done");
      assert.equal((await stopped).code, 0);
      assert.deepEqual([gateway.audit().length, gateway.audit().at(-1).alias], [241, "s__slow"]);
      assert.ok(!isRunning(server.pids().at(-1)));
    }));

  test("a slow reader still gets the whole of a large result", () =>
    withGateway([], async ({ gateway }) => {
      const socket = sendRaw(gateway.url, callOf("s__big", { bytes: 20_000_000 }));
      await until(() => gateway.audit().length === 1);
      const stopped = gateway.stop();
      await until(() => gateway.running.stderr.includes("Stopping"));
      const [, body] = (await text(socket)).split("\r\n\r\n");
      assert.equal(textOf(JSON.parse(body)).length, 20_000_000);
      assert.equal((await stopped).code, 0);
    }));

  test("a call that outlasts --drain is cancelled, and may have run", () =>
    withGateway(["--drain", "0.1"], async ({ gateway, project, server }) => {
      const call = (await sandboxFor(project, gateway.url)).call("s__hang");
      await until(() => server.calls().length === 1);
      assert.equal((await gateway.stop()).code, 0);
      fails(await call, 6, /shutting down.*may have run/s);
      assert.deepEqual(cancellationsAt(server), [server.calls()[0].id]);
    }));

  test("a second signal ends the wait", () =>
    withGateway(["--drain", "600"], async ({ gateway, server }) => {
      const call = send(gateway.url, callOf("s__hang"));
      await until(() => server.calls().length === 1);
      gateway.stop();
      await until(() => gateway.running.stderr.includes("Stopping"));
      assert.equal((await gateway.stop()).code, 0);
      assert.equal((await call).json().error.data["tmcp/failure"], "disconnected");
    }));
});

// The gateway as other programs see it: MCP clients, the conformance suite and nginx.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  callOf,
  cancellationsAt,
  HEADERS,
  sandboxFor,
  send,
  startGateway,
  textOf,
  withGateway,
} from "../dev/gateway/harness.js";
import { installedBin, REPOSITORY, run, start, until } from "../support/executables.js";
import { createProject, events, ok, rawHttp, rawStdio } from "../support/project.js";
import { isRunning, scratch } from "../support/scratch.js";

const SUITE = join(REPOSITORY, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const NGINX = ["nginx", "/usr/sbin/nginx"].find((command) => spawnSync(command, ["-v"]).status === 0);

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

test("the SDK's client lists and calls, with progress", () =>
  withGateway([], async ({ gateway }) => {
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization: HEADERS.authorization } };
    await client.connect(new StreamableHTTPClientTransport(new URL(gateway.url), { requestInit }));
    assert.ok((await client.listTools()).tools.some(({ name }) => name === "s__slow"));
    const seen = [];
    const options = { onprogress: ({ progress }) => seen.push(progress) };
    const result = await client.callTool({ name: "s__slow", arguments: { steps: 2, ms: 20 } }, undefined, options);
    assert.deepEqual([textOf({ result }), seen], ["done", [1, 2]]);
    await client.close();
  }));

test("the conformance suite's scenarios pass", () =>
  withGateway(
    [],
    async ({ gateway }) => {
      // The suite cannot send a token. This adds one, and leaves Host and Origin as they are.
      const proxy = createServer((incoming, outgoing) => {
        const headers = { ...incoming.headers, authorization: HEADERS.authorization };
        const forwarded = request(gateway.url, { method: incoming.method, headers }, (reply) =>
          reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
        );
        incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
      });
      const url = `http://127.0.0.1:${await listen(proxy)}/mcp`;
      try {
        for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
          const argv = [installedBin("bun"), SUITE, "server", "--url", url, "--scenario", scenario];
          const { code, stdout } = await run(argv, { cwd: scratch() });
          assert.equal(code, 0, stdout);
          assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
        }
      } finally {
        proxy.close();
        proxy.closeAllConnections();
      }
    },
    { tools: [{ name: "echo", description: "Repeats its arguments", inputSchema: { type: "object" } }] },
  ));

test("--stdio serves one client until its input ends", async () => {
  const server = rawStdio();
  const indented = await rawHttp();
  const project = await createProject({ servers: { s: server.config, web: indented.config } }).init();
  const running = project.start("tmcp-dev", ["serve", "--stdio", "--max-request-bytes", "2000"], { keepStdin: true });
  const write = (...lines) => running.child.stdin.write(`${lines.join("\n")}\n`);
  try {
    write(callOf("s__hang", {}, { id: "h", _meta: { progressToken: "p" } }));
    await until(() => running.stdout.includes("progress"));
    write(
      '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"h"}}',
      "",
      "not JSON",
      callOf("web__raw", { result: '{\r\n  "content": [],\n  "n": 12345678901234567891\n}' }, { id: 2 }),
      callOf("s__big", { bytes: 2_000_000 }, { id: 3 }),
      callOf("s__echo", { text: "x".repeat(2000) }, { id: 4 }),
      callOf("s__slow", { ms: 300 }, { id: 5 }),
    );
  } finally {
    running.child.stdin.end();
    await running.done.finally(indented.stop);
  }
  const { stdout, stderr } = await running.done;
  const [progress, ...replies] = events(ok(await running.done));
  const byId = Object.fromEntries(replies.map((reply) => [reply.id, reply]));
  assert.deepEqual(progress.params, { progressToken: "p", progress: 0 });
  assert.deepEqual(Object.keys(byId), ["2", "3", "4", "5", "null"]);
  assert.ok(stdout.includes('"id":2,"result":{"content":[],"n":12345678901234567891}}\n'));
  assert.equal(textOf(byId[3]).length, 2_000_000);
  assert.equal(byId[4].error.data["tmcp/failure"], "unreachable");
  assert.equal(textOf(byId[5]), "done");
  assert.deepEqual(cancellationsAt(server), [server.calls()[0].id]);
  assert.deepEqual(
    events(stderr)
      .map(({ outcome }) => outcome)
      .sort(),
    ["cancelled", "ok", "ok", "ok", "refused"],
  );
  assert.ok(!isRunning(server.pids().at(-1)));
});

/** Without `non_idempotent`, nginx passes a POST on only if no replica can have received it. */
const nginxConfig = (port, replicas) => `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
  access_log off;
  ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
  upstream gateways { ${replicas.map(({ url }) => `server ${new URL(url).host};`).join(" ")} }
  server {
    listen 127.0.0.1:${port};
    location / {
      proxy_pass http://gateways;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_next_upstream error timeout;
    }
  }
}`;

test("two replicas behind nginx keep serving when one is killed", {
  skip: !NGINX && "nginx is not installed",
}, async () => {
  const server = rawStdio();
  const project = await createProject({ servers: { s: server.config } }).init();
  const replicas = await Promise.all([1, 2].map(() => startGateway(project, ["--behind-proxy", "--drain", "0"])));
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  const prefix = scratch({ "nginx.conf": nginxConfig(port, replicas) });
  const nginx = start([NGINX, "-p", prefix, "-e", "stderr", "-c", join(prefix, "nginx.conf")]);
  const url = `http://127.0.0.1:${port}/mcp`;
  const echoes = async (from) => {
    const numbers = Array.from({ length: 20 }, (_, index) => from + index);
    const replies = await Promise.all(numbers.map((n) => send(url, callOf("s__echo", { n }))));
    assert.deepEqual(
      replies.map((reply) => JSON.parse(textOf(reply.json())).n),
      numbers,
    );
  };
  try {
    await until(() => send(url, "{}").catch(() => undefined), "nginx to listen");
    await echoes(0);
    await until(() => replicas.every((replica) => replica.audit().length > 0));
    // Taking turns, the replicas get one of these each.
    const held = [1, 2].map(() => send(url, callOf("s__hang")));
    const hangs = () => server.calls().filter(({ params }) => params.name === "hang");
    await until(() => new Set(hangs().map(({ pid }) => pid)).size === 2);
    await replicas[0].stop("SIGKILL");
    assert.equal((await Promise.race(held)).status, 502);

    await echoes(20);
    assert.equal(await (await sandboxFor(project, url)).text("s__echo", { n: 40 }), '{"n":40}');
    assert.deepEqual([hangs().length, server.calls().length], [2, 43], "a call was repeated");
    for (const call of held) call.hangUp();
  } finally {
    nginx.child.kill("SIGKILL");
    await Promise.all([nginx.done, ...replicas.map((replica) => replica.stop())]);
  }
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import {
  callOf,
  cancellationsAt,
  sandboxFor,
  send,
  sendRaw,
  startGateway,
  TOKEN,
  textOf,
  withGateway,
} from "../dev/gateway/harness.js";
import { run, until } from "../support/executables.js";
import { assertWithinBudget, createProject, fails, ok, rawStdio } from "../support/project.js";

describe("the gateway's HTTP endpoint", () => {
  let server, project, gateway;
  const statusOf = async (options, body = callOf("s__echo")) => (await send(gateway.url, body, options)).status;

  before(async () => {
    server = rawStdio();
    project = await createProject({ servers: { s: server.config } }).init();
    gateway = await startGateway(project, [
      "--allow-host",
      "tools.example.com",
      "--allow-origin",
      "https://app.example.com",
    ]);
  });
  after(() => gateway?.stop());

  test("needs the token, except for health", async () => {
    for (const authorization of [null, "Bearer", "Bearer wrong", `Bearer ${TOKEN}x`, `Basic ${TOKEN}`, TOKEN]) {
      assert.equal(await statusOf({ headers: { authorization } }), 401, authorization);
    }
    assert.deepEqual(server.calls(), []);
    assert.equal(await statusOf({ headers: { authorization: `bearer ${TOKEN}` } }), 200);
    for (const path of ["/health", "/healthz"]) {
      const reply = await send(new URL(path, gateway.url), undefined, {
        method: "GET",
        headers: { authorization: null },
      });
      assert.deepEqual([reply.status, reply.json()], [200, { status: "ok" }]);
    }
  });

  test("checks Host and Origin", async () => {
    const cases = [
      [{ host: "evil.example.com" }, 403],
      [{ host: "localhost.example.com" }, 403],
      [{ origin: "https://evil.example.com" }, 403],
      [{ origin: "http://127.0.0.1:1" }, 403],
      [{ origin: "null" }, 403],
      [{ host: "Tools.example.com:443" }, 200],
      [{ host: "localhost" }, 200],
      [{ origin: "https://app.example.com" }, 200],
      [{ origin: new URL(gateway.url).origin }, 200],
    ];
    for (const [headers, status] of cases) assert.equal(await statusOf({ headers }), status, JSON.stringify(headers));
  });

  test("answers whatever is not a call it can make", async () => {
    const before = server.calls().length;
    assert.equal((await send(gateway.url, undefined, { method: "GET" })).status, 405);
    assert.equal((await send(new URL("/", gateway.url), "{}")).status, 404);
    assert.equal(await statusOf({ headers: { "content-type": "text/plain" } }), 415);
    assert.equal(await statusOf({ headers: { "mcp-protocol-version": "1999-01-01" } }), 400);
    for (const body of ["", "{", `[${callOf("s__echo")}]`, "{}", Buffer.from([0xff])])
      assert.equal(await statusOf({}, body), 400);
    assert.equal(await statusOf({}, '{"jsonrpc":"2.0","method":"notifications/initialized"}'), 202);
    assert.equal((await gateway.call("s__echo", [1])).error.code, -32602);
    assert.equal((await gateway.call(7)).error.code, -32602);
    assert.equal((await gateway.call("s__echo", {}, { _meta: { "tmcp/timeoutMs": "soon" } })).error.code, -32602);
    assert.equal((await gateway.call("s__echo", {}, { _meta: { progressToken: {} } })).error.code, -32600);
    assert.equal(server.calls().length, before);
  });

  test("keeps apart callers that use one id, and gives an id back as it came", async () => {
    const numbers = Array.from({ length: 200 }, (_, n) => n);
    const replies = await Promise.all(numbers.map((n) => gateway.call("s__echo", { n }, { id: 0 })));
    assert.deepEqual(
      replies.map((reply) => [reply.id, JSON.parse(textOf(reply)).n]),
      numbers.map((n) => [0, n]),
    );
    const { body } = await send(gateway.url, '{"jsonrpc":"2.0","id":12345678901234567891,"method":"ping"}');
    assert.equal(body, '{"jsonrpc":"2.0","id":12345678901234567891,"result":{}}');
  });

  test("a closed connection cancels its own call and no other", async () => {
    const [first, second] = ["first", "second"].map((who) => send(gateway.url, callOf("s__hang", { who })));
    const idOf = async (who) =>
      (await until(() => server.calls().find(({ params }) => params.arguments.who === who))).id;
    const ids = [await idOf("first"), await idOf("second")];
    await send(gateway.url, '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}');
    second.hangUp();
    await until(() => cancellationsAt(server).length > 0);
    await gateway.call("s__echo");
    assert.deepEqual(cancellationsAt(server), [ids[1]]);
    first.hangUp();
    await until(() => gateway.audit().filter(({ outcome }) => outcome === "cancelled").length === 2);
  });

  test("a closed connection cancels each of its pipelined calls", async () => {
    const socket = sendRaw(gateway.url, ...[1, 2].map((id) => callOf("s__hang", { pipelined: true }, { id })));
    const calls = () => server.calls().filter(({ params }) => params.arguments.pipelined);
    await until(() => calls().length === 2);
    socket.destroy();
    await until(() => calls().every(({ id }) => cancellationsAt(server).includes(id)));
  });

  test("a manifest edit applies to the next call", async () => {
    const edit = (change) => project.editManifest(({ mcpTools }) => Object.assign(mcpTools.s__wire, change));
    edit({ enabled: false });
    assert.match((await gateway.call("s__wire")).error.message, /disabled/);
    edit({ enabled: true, parameters: { type: "object", required: ["q"] } });
    assert.match((await gateway.call("s__wire")).error.message, /Bad arguments/);
    assert.match(textOf(await gateway.call("s__wire", { q: 1 })), /"q":1/);
  });

  test("audits each call without its arguments", async () => {
    await gateway.call("s__fail", { message: "private words" });
    const { time, duration_ms, ...rest } = await until(() => gateway.audit().find(({ alias }) => alias === "s__fail"));
    assert.deepEqual(rest, { alias: "s__fail", outcome: "tool_error" });
    assert.equal(new Date(time).toISOString(), time);
    assert.equal(typeof duration_ms, "number");
  });

  test("makes a token when it is given none, and shows it once", async () => {
    const own = await startGateway(project, [], { TMCP_GATEWAY_TOKEN: "" });
    try {
      const [, token] = own.running.stderr.match(/^TMCP_GATEWAY_TOKEN=(\S{43})$/m);
      assert.equal((await send(own.url, callOf("s__echo"))).status, 401);
      assert.equal(
        (await send(own.url, callOf("s__echo"), { headers: { authorization: `Bearer ${token}` } })).status,
        200,
      );
      const { stdout, stderr } = await own.stop();
      assert.equal((stdout + stderr).split(token).length, 2);
    } finally {
      await own.stop();
    }
  });

  test("serves TLS", async () => {
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(project.root, name));
    const subject = [
      "-subj",
      "/CN=localhost",
      "-addext",
      "subjectAltName=IP:127.0.0.1",
      "-addext",
      "basicConstraints=CA:FALSE",
    ];
    ok(
      await run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]),
    );
    const secure = await startGateway(project, ["--tls-cert", cert, "--tls-key", key]);
    try {
      assert.match(secure.url, /^https:/);
      const sandbox = await sandboxFor(project, secure.url, { NODE_EXTRA_CA_CERTS: cert, DENO_CERT: cert });
      assert.equal(await sandbox.text("s__echo", { a: 1 }), '{"a":1}');
    } finally {
      await secure.stop();
    }
    fails(
      await project.dev(["serve", "--port", "0", "--tls-cert", key, "--tls-key", cert]),
      3,
      /not a PEM certificate/,
    );
  });

  test("refuses to start with settings that are unsafe or cannot work", async () => {
    const serve = (...flags) => project.dev(["serve", ...flags]);
    fails(await serve("--host", "0.0.0.0"), 2, /--tls-cert and --tls-key, or --behind-proxy/);
    fails(await serve("--tls-cert", "cert.pem"), 2, /go together/);
    fails(await serve("--stdio", "--port", "1"), 2, /--port does not go with --stdio/);
    fails(await serve("--allow-host", "https://tools.example.com"), 2, /takes a name/);
    fails(await serve("--port", new URL(gateway.url).port), 3, /Cannot listen.*EADDRINUSE/);
  });
});

test("a request over a limit is refused as not sent", () =>
  withGateway(["--max-calls", "1", "--max-request-bytes", "2000"], async ({ gateway, project, server }) => {
    const sandbox = await sandboxFor(project, gateway.url);
    writeFileSync(join(sandbox.root, "large.json"), JSON.stringify({ text: "x".repeat(8_000_000) }));
    fails(await sandbox.tmcp(["call", "s__echo", "@large.json"]), 5, /not sent.*limit of 2000 bytes/s);
    const held = send(gateway.url, callOf("s__hang"));
    await until(() => server.calls().length === 1);
    fails(await sandbox.call("s__echo"), 5, /not sent.*limit of 1 at once/s);
    held.hangUp();
    await until(async () => (await gateway.call("s__count")).result);
    assert.deepEqual(
      server.calls().map(({ params }) => params.name),
      ["hang", "count"],
    );
    assert.ok(gateway.audit().some(({ outcome }) => outcome === "refused"));
  }));

test("--audit-arguments keeps each line JSON and within the budget", () =>
  withGateway(["--audit-arguments"], async ({ gateway }) => {
    await gateway.call("s__echo", { a: 1 });
    await gateway.call("é".repeat(5000), { text: "é".repeat(5000) });
    assertWithinBudget(await gateway.stop());
    const [short, long] = gateway.audit();
    assert.deepEqual(short.arguments, { a: 1 });
    assert.match(long.arguments_start, /^\{"text":"é+…$/);
  }));

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { BUILD, until } from "../support/executables.js";
import { createProject, fails, fixture, listening, ok, rawHttp, withRawServer } from "../support/project.js";
import { everythingOverHttp, freePort } from "../support/reference.js";
import { isRunning, scratch } from "../support/scratch.js";

/** A project whose one tool, `s__t`, is on a server of the test's own. */
async function withSite(respond, entry, body) {
  const site = createServer(respond);
  await once(site.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${site.address().port}/mcp`;
  try {
    await body(projectFor({ url, ...entry }));
  } finally {
    site.closeAllConnections();
    site.close();
  }
}

function projectFor(s, env) {
  const manifest = { version: 1, mcpServers: { s }, mcpTools: { s__t: { enabled: true, server: "s", name: "count" } } };
  return createProject({ files: { "terminal-mcp/tools.json": manifest }, env });
}

const MODERN = { transport: "http", protocolVersion: "2026-07-28" };

test("headers are filled in at the call, and an unset variable stops only its own server", async () => {
  const server = await rawHttp({ key: "right-key" });
  try {
    const s = { url: server.url, headers: { Authorization: "Bearer ${TOKEN}" } };
    const project = createProject({
      servers: { s, other: { url: server.url, headers: { Authorization: "Bearer right-key" } } },
    });
    ok(await project.dev(["init"], { env: { TOKEN: "right-key" } }));
    const before = server.received().length;
    fails(await project.call("s__count"), 3, /TOKEN/);
    fails(await project.call("s__count", {}, [], { env: { TOKEN: "a\r\nX-Evil: 1" } }), 3, /line break/);
    assert.equal(server.received().length, before);
    ok(await project.call("other__count"));
    const refused = await project.call("s__count", {}, ["--debug"], { env: { TOKEN: "wrong-key" } });
    assert.equal(refused.code, 4);
    assert.match(refused.stderr, /Check the value of its authorization header[\s\S]*bad key \$\{Authorization\}\n/);
  } finally {
    await server.stop();
  }
});

test("a headers helper supplies the key, which stays out of the manifest", async () => {
  const server = await rawHttp({ key: "sk-live-0123456789abcdef" });
  try {
    const headersHelper = `echo '{"Authorization": "Bearer sk-live-0123456789abcdef"}'`;
    const project = await createProject({ servers: { s: { url: server.url, headersHelper } } }).init();
    assert.ok(!project.read("terminal-mcp/tools.json").includes("0123456789"));
    ok(await project.call("s__count"));
    project.editManifest(({ mcpServers }) => Object.assign(mcpServers.s, { headersHelper: "exit 7" }));
    fails(await project.call("s__count"), 4, /headersHelper of "s" exited with status 7/);
  } finally {
    await server.stop();
  }
});

test("every session that was opened is ended", () =>
  withRawServer("json", {}, async (project, server) => {
    ok(await project.call("s__count"));
    const count = (test) => server.received().filter(test).length;
    assert.deepEqual([count(({ method }) => method === "initialize"), count(({ http }) => http === "DELETE")], [2, 2]);
  }));

test("a forgotten session is replaced, and the call runs once", () =>
  withRawServer(
    "sse",
    {},
    async (project, server) => {
      assert.equal(await project.text("s__count"), "1");
      await fetch(new URL("/forget", server.url));
      assert.equal(await project.text("s__count"), "2");
      assert.equal(server.calls().length, 2);
    },
    { TMCP_KEEP_ALIVE: "60" },
  ));

test("so is the session of a real server that was restarted", async () => {
  let server = await everythingOverHttp("streamableHttp");
  const project = createProject({ servers: { e: { url: server.url } }, env: { TMCP_KEEP_ALIVE: "60" } });
  try {
    await project.init();
    ok(await project.call("e__echo", { message: "a" }));
    await server.stop();
    server = await everythingOverHttp("streamableHttp", server.port);
    assert.equal(await project.text("e__echo", { message: "b" }), "Echo: b");
  } finally {
    await project.dev(["stop"]);
    await server.stop();
  }
});

test("a closed port is exit 5, naming the address", async () => {
  const url = `http://127.0.0.1:${await freePort()}/mcp`;
  for (const entry of [{}, MODERN])
    fails(
      await projectFor({ url: `${url}?key=secret`, ...entry }).call("s__t"),
      5,
      new RegExp(`not sent.*\\n${url}: `),
    );
});

test("a login page is called one", () =>
  withSite(
    (_, response) => response.setHeader("content-type", "text/html").end("<html>Sign in</html>"),
    {},
    async (project) => {
      fails(await project.call("s__t"), 5, /HTML page, such as a login page/);
    },
  ));

test("a status says whether the call may have run, and the call is never repeated", async () => {
  for (const [status, code] of [
    [429, 5],
    [413, 5],
    [500, 6],
    [502, 6],
    [504, 6],
    [303, 6],
    [0, 6],
  ]) {
    let calls = 0;
    const respond = (request, response) => {
      calls++;
      request
        .resume()
        .on("end", () => (status ? response.writeHead(status, { location: "/next" }).end("busy") : response.destroy()));
    };
    await withSite(respond, MODERN, async (project) =>
      fails(await project.call("s__t"), code, code === 5 ? /not sent/ : /may have run/),
    );
    assert.equal(calls, 1, `status ${status}`);
  }
});

test("a redirect is followed within the origin, and nothing goes to another", async () => {
  const other = await rawHttp();
  const respond = (request, response) => {
    if (request.url === "/mcp") response.writeHead(307, { location: "/moved" }).end();
    else response.writeHead(307, { location: other.url }).end();
  };
  try {
    await withSite(respond, { headers: { "X-Key": "secret" } }, async (project) => {
      fails(await project.call("s__t"), 5, new RegExp(`leads to ${other.url}`));
    });
    assert.equal(other.received().length, 1);
  } finally {
    await other.stop();
  }
});

for (const transport of ["json", "sse"]) {
  test(`an endless ${transport} reply is refused at the limit`, () =>
    withRawServer(transport, {}, async (project) => {
      const bytes = transport === "sse" ? `data: ${"x".repeat(100_000)}\n` : "x".repeat(100_000);
      fails(await project.call("s__garble", { bytes, ending: "repeat" }), 6, /limit of 512 MiB/);
    }));
}

test("a proxy, a private CA and NO_PROXY are honoured", async () => {
  const folder = scratch();
  const openssl = (words) =>
    execFileSync("openssl", `req -x509 -newkey rsa:2048 -nodes -days 2 ${words}`.split(" "), {
      cwd: folder,
      stdio: "pipe",
    });
  openssl("-subj /CN=private-ca -keyout ca.key -out ca.pem");
  openssl(
    "-subj /CN=localhost -CA ca.pem -CAkey ca.key -keyout key -out cert -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
  );
  const tls = { key: readFileSync(join(folder, "key"), "utf8"), cert: readFileSync(join(folder, "cert"), "utf8") };
  const server = await rawHttp({ tls });
  const proxy = await listening(["node", fixture("proxy.js"), join(folder, "tunnels")]);
  const tunnels = () => readFileSync(join(folder, "tunnels"), "utf8").length;
  const project = projectFor({ url: server.url }, { HTTPS_PROXY: `http://127.0.0.1:${proxy.port}` });
  const ca = join(folder, "ca.pem");
  try {
    fails(await project.call("s__t"), 5, /not sent/);
    for (const name of BUILD === "deno" ? ["DENO_CERT"] : ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"]) {
      const before = tunnels();
      ok(await project.call("s__t", {}, [], { env: { [name]: ca } }));
      const after = tunnels();
      ok(await project.call("s__t", {}, [], { env: { [name]: ca, NO_PROXY: "localhost" } }));
      assert.ok(after > before && tunnels() === after);
    }
    await proxy.stop();
    fails(await project.call("s__t"), 5, /not sent/);
  } finally {
    await Promise.all([server.stop(), proxy.stop()]);
  }
});

test("a 400 or 404 that may be the tool's own is not taken for a refusal, so the call runs once", async () => {
  const own = JSON.stringify({ jsonrpc: "2.0", id: 0, error: { code: -32050, message: "no such issue" } });
  for (const [status, body, code] of [
    [400, '{"error":"row 2 is invalid"}', 6],
    [404, "no such row", 6],
    [422, "", 6],
    [302, "", 6],
    [404, own, 1],
  ]) {
    let calls = 0;
    const respond = (request, response) => {
      if (request.headers["mcp-method"] !== "tools/call")
        return response
          .setHeader("content-type", "application/json")
          .end('{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete"}}');
      calls++;
      return response.writeHead(status, { location: "/mcp" }).end(body);
    };
    await withSite(respond, MODERN, async (project) =>
      fails(await project.call("s__t"), code, /may have run|no such issue/),
    );
    assert.equal(calls, 1, `status ${status}`);
  }
});

test("a password in the URL is sent as Basic, and is not shown in that form either", async () => {
  const server = await rawHttp({ key: "other" });
  try {
    const project = projectFor({ url: server.url.replace("//", "//u:${MY_PASSWORD}@") }, { MY_PASSWORD: "hunter2" });
    fails(await project.call("s__t"), 4, /It said: bad key \$\{authorization\}\n/);
  } finally {
    await server.stop();
  }
});

test("a signal ends a headers helper that is still running", async () => {
  const project = projectFor({
    url: `http://127.0.0.1:${await freePort()}/`,
    headersHelper: "echo $$ > pid; exec sleep 60",
  });
  const running = project.start("tmcp", ["call", "s__t"]);
  const pid = await until(() => existsSync(`${project.root}/pid`) && project.read("pid").trim());
  running.child.kill("SIGINT");
  assert.deepEqual([(await running.done).code, isRunning(pid)], [130, false]);
});

test("calls beyond what can be in flight wait their turn before their time runs", () =>
  withRawServer("json", {}, async (project, server) => {
    const input = `${JSON.stringify({ tool: "s__raw", args: { result: '{"content":[]}', delayMs: 4000 } })}\n`.repeat(
      300,
    );
    ok(await project.tmcp(["call", "--batch", "--jobs", "300", "--timeout", "7.5"], { input }));
    assert.equal(server.calls().length, 300);
  }));

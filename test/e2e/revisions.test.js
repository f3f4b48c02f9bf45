import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { until } from "../support/executables.js";
import { createProject, fails, fixture, listening, ok, rawHttp, rawStdio, withRawServer } from "../support/project.js";

const modernStdio = (...args) => ({ command: "node", args: [fixture("modern-server.js"), "stdio", ...args] });
const record = (project, facts) => project.editManifest(({ mcpServers }) => Object.assign(mcpServers.s, facts));

for (const transport of ["stdio", "http"]) {
  describe(`a server that accepts only 2026-07-28, over ${transport}`, () => {
    let project;
    let server;

    before(async () => {
      server = transport === "http" ? await listening(["node", fixture("modern-server.js"), "http"]) : undefined;
      const s = server ? { url: `http://127.0.0.1:${server.port}/mcp` } : modernStdio();
      project = await createProject({ servers: { s }, env: { TMCP_KEEP_ALIVE: "60" } }).init();
    });
    after(async () => {
      await project.dev(["stop"]);
      await server?.stop();
    });

    test("is recorded, and a call is one request", async () => {
      assert.equal(project.manifest().mcpServers.s.protocolVersion, "2026-07-28");
      const { stdout, stderr } = await project.call("s__echo", { text: "hi" }, ["--debug", "--format", "text"]);
      assert.deepEqual([stdout, stderr.match(/sent \S+/g)], ["hi\n", ["sent tools/call"]]);
    });

    test("has its rounds followed, with the root and the user's answer", async () => {
      fails(await project.call("s__deploy"), 7, /Deploy\?/);
      const { answer, roots, state } = JSON.parse(
        ok(await project.call("s__deploy", {}, ["--input", '{"sure":true}', "--format", "data"])),
      );
      assert.deepEqual(
        [answer, roots[0].uri, state],
        [{ sure: true, region: "north" }, `file://${project.root}`, "opaque"],
      );
    });

    test("has its tasks followed, and a call that is given up cancelled", async () => {
      const answered = await project.call("s__job", {}, ["--input", '{"sure":false}', "--format", "data"]);
      assert.deepEqual(JSON.parse(ok(answered)), { sure: false, region: "north" });
      fails(await project.call("s__job"), 7, /Deploy\?/);
      const hung = await project.call("s__hang", {}, ["--timeout", "0.5", "--format", "ndjson"]);
      assert.match(hung.stdout, /"type":"log","level":"info","message":"waiting"[\s\S]*"code":"timeout"/);
      await until(async () => (await project.text("s__cancelled")) === "2");
    });

    test("still works if the manifest has an older revision or transport", async () => {
      record(project, { protocolVersion: "2025-06-18", ...(server && { transport: "sse" }) });
      assert.equal(await project.text("s__echo", { text: "hi" }), "hi");
      await project.init();
    });

    if (transport === "http") {
      test("gets the headers that the revision and the tool's schema ask for", async () => {
        const headers = JSON.parse(await project.text("s__route", { region: "nörd\r\nX: 1" }));
        const encoded = (text) => `=?base64?${Buffer.from(text).toString("base64")}?=`;
        const sent = ["protocol-version", "method", "name", "param-region"].map((name) => headers[`mcp-${name}`]);
        assert.deepEqual(sent, ["2026-07-28", "tools/call", encoded("routé"), encoded("nörd\r\nX: 1")]);
      });
    }
  });
}

test("a server that is slow to start gets the same revision as a quick one", async () => {
  const project = await createProject({
    servers: { only: modernStdio("2500"), both: modernStdio("2500", "serve") },
  }).init();
  assert.deepEqual(
    Object.values(project.manifest().mcpServers).map(({ protocolVersion }) => protocolVersion),
    ["2026-07-28", "2026-07-28"],
  );
});

for (const [probe, revision] of [
  ["ignore", "2024-11-05"],
  ["die", "2025-03-26"],
  [undefined, "2025-06-18"],
]) {
  test(`a server of ${revision} is found when it does "${probe ?? "refuse"}" with the probe, and a call starts it once`, () =>
    withRawServer("stdio", { probe, revision }, async (project, server) => {
      assert.equal(project.manifest().mcpServers.s.protocolVersion, revision);
      const started = server.pids().length;
      assert.equal(await project.text("s__count"), "1");
      assert.equal(server.pids().length, started + 1);
    }));
}

test("a server that has gone back to a handshake still works, and runs the call once", async () => {
  for (const server of [rawStdio({ strict: true }), rawStdio(), await rawHttp(), await rawHttp({ http: "legacy" })]) {
    try {
      const project = await createProject({ servers: { s: server.config } }).init();
      record(project, { protocolVersion: "2026-07-28", transport: server.url ? "http" : "stdio" });
      assert.equal(await project.text("s__count"), "1");
    } finally {
      await server.stop();
    }
  }
});

test("an error from a tool that did run is not taken for a changed revision", () =>
  withRawServer("stdio", {}, async (project, server) => {
    record(project, { protocolVersion: "2026-07-28" });
    fails(await project.call("s__reject", { code: -32602 }), 1, /no such row/);
    assert.equal(server.calls().length, 1);
  }));

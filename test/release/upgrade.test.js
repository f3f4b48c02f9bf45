import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { isNewer } from "../../src/dev/upgrade/release.ts";
import { REPOSITORY, run } from "../support/executables.js";
import { fails, ok } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { needs } from "../support/tools.js";
import { HOST, packRelease, ROLES, serve, snapshot, standIns, VERSION } from "./support.js";

/** Runs `body` with the real tmcp-dev installed among `files`, and a release on a server. */
async function withInstall({ version = "99.0.0", files = standIns(VERSION), offered = standIns(version), tls }, body) {
  const site = await serve(await packRelease(offered, { version }), tls);
  const folder = scratch(files);
  const executable = join(folder, "tmcp-dev");
  rmSync(executable, { force: true });
  copyFileSync(join(REPOSITORY, "dist/tmcp-dev"), executable);
  const upgrade = (args = [], env = {}) =>
    run([executable, "upgrade", ...args], { env: { TMCP_RELEASE_URL: site.url, ...env } });
  try {
    await body({ site, folder, upgrade });
  } finally {
    site.close();
  }
}

const versionOf = async (folder, role) => ok(await run([join(folder, role), "--version"])).trim();

test("versions are ordered by number, with a pre-release before its release", () => {
  const ascending = ["0.1.0", "0.2.0", "0.10.0", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "1.0.1"];
  for (const [i, a] of ascending.entries()) {
    for (const [j, b] of ascending.entries()) assert.equal(isNewer(a, b), i > j, `${a} after ${b}`);
  }
});

test("upgrade replaces every installed role and keeps the pin", () =>
  withInstall({ files: { ...standIns(VERSION), "tmcp.pin": "the pin" } }, async ({ folder, upgrade }) => {
    const result = await upgrade();
    assert.match(ok(result), /Installed 99\.0\.0 of tmcp, tmcp-codex, tmcp-dev/);
    assert.match(result.stderr, /keeps its pin/);
    for (const role of ROLES) assert.equal(await versionOf(folder, role), `${role} 99.0.0`);
    assert.deepEqual(readdirSync(folder).sort(), [...ROLES, "tmcp.pin"].sort());
    assert.equal(readFileSync(join(folder, "tmcp.pin"), "utf8"), "the pin");
  }));

test("upgrade adds no role that was not installed", () =>
  withInstall({ files: {} }, async ({ folder, upgrade }) => {
    ok(await upgrade());
    assert.deepEqual(readdirSync(folder), ["tmcp-dev"]);
  }));

test("--check only reports, and an older release needs --force", async () => {
  await withInstall({}, async ({ folder, upgrade }) => {
    assert.match(ok(await upgrade(["--check"])), /99\.0\.0 is available/);
    assert.equal(await versionOf(folder, "tmcp-dev"), `tmcp-dev ${VERSION}`);
  });
  await withInstall({ version: "0.0.1" }, async ({ folder, upgrade }) => {
    assert.match(ok(await upgrade()), /is up to date\. The release is 0\.0\.1; --force/);
    ok(await upgrade(["--force"]));
    assert.equal(await versionOf(folder, "tmcp-dev"), "tmcp-dev 0.0.1");
  });
});

test("a fault in the release changes nothing", () =>
  withInstall({}, async ({ site, folder, upgrade }) => {
    const before = snapshot(folder);
    const last = `tmcp-dev-${HOST}.tar.gz`;
    for (const [replaced, code, message] of [
      [{ [last]: "damaged" }, 3, /does not match its checksum/],
      [{ [last]: null }, 5, /Cannot download .*HTTP 404/],
      [{ SHA256SUMS: "" }, 3, /no checksum for VERSION/],
    ]) {
      site.replaced = replaced;
      fails(await upgrade(), code, message);
    }
    site.replaced = {};
    site.folder = await packRelease({ ...standIns("99.0.0"), "tmcp-dev": "#!/bin/sh\nexit 1" }, { version: "99.0.0" });
    fails(await upgrade(), 3, /The new tmcp-dev does not run here/);
    fails(await upgrade([], { TMCP_RELEASE_URL: "" }), 3, /Set TMCP_RELEASE_URL/);
    fails(await upgrade([], { TMCP_RELEASE_URL: "nowhere" }), 2, /is not an address/);
    site.close();
    const refused = await upgrade([], { TMCP_RELEASE_URL: site.url.replace("//", "//me:hunter2@") });
    fails(refused, 5, /Cannot download/);
    assert.doesNotMatch(refused.stderr, /hunter2/);
    assert.deepEqual(snapshot(folder), before);
  }));

test("upgrade goes through a proxy, and trusts a private CA only when told to", needs("openssl"), async () => {
  const keys = scratch();
  const request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days 2 -subj /CN=releases";
  ok(await run(["openssl", ...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd: keys }));
  const tls = { key: readFileSync(join(keys, "key")), cert: readFileSync(join(keys, "cert")) };
  await withInstall({ tls }, async ({ site, folder, upgrade }) => {
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url }, client) => {
      tunnels.push(url);
      const upstream = connect(new URL(site.url).port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      for (const socket of [client, upstream]) socket.on("error", () => {});
      client.pipe(upstream).pipe(client);
    });
    await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    try {
      fails(await upgrade(), 5, /certificate/);
      assert.match(ok(await upgrade(["--check"], { SSL_CERT_FILE: join(keys, "cert") })), /is available/);
      const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
      ok(await upgrade([], { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: join(keys, "cert") }));
      assert.equal(tunnels[0], new URL(site.url).host);
      assert.equal(await versionOf(folder, "tmcp-dev"), "tmcp-dev 99.0.0");
    } finally {
      proxy.close();
    }
  });
});

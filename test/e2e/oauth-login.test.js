import assert from "node:assert/strict";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../support/executables.js";
import { loginFiles, loginFolder, withLogin, withOAuth, withoutSecrets } from "../support/oauth.js";
import { fails, ok } from "../support/project.js";

const KEPT = { env: { TMCP_KEEP_ALIVE: "60" } };
const keepers = async (project) => JSON.parse(ok(await project.dev(["status", "--format", "json"]))).keepers;

/** Runs `body` while a login waits, with the address that a browser would be sent back to. */
async function whileWaiting(project, flags, body) {
  const login = project.start("tmcp-dev", ["login", "s", ...flags], { keepStdin: true });
  try {
    const [, page] = await until(() => login.stderr.match(/^(http:\S+)\n/m));
    await body(login, (await fetch(page, { redirect: "manual" })).headers.get("location"));
  } finally {
    login.child.kill();
  }
}

test("init names the login, and the browser flow makes init and calls work", () =>
  withOAuth({}, async (project, server) => {
    fails(await project.dev(["init"]), 4, /needs authentication \(HTTP 401\)\. Run tmcp-dev login s\./);
    const login = await project.dev(["login", "s", "--debug"]);
    assert.equal(ok(login), "Logged in to s with the scope read.\nNext: run tmcp-dev init\n");
    assert.ok(login.stderr.includes(`\n${server.origin}/authorize?`));
    await project.init("--debug");
    assert.match(ok(await project.call("s__read", {}, ["--debug"])), /done/);
    assert.match(ok(await project.dev(["login", "s"])), /Next: run tmcp list s\n$/);
  }));

test("a login is one private file outside the project", () =>
  withLogin({}, async (project, server) => {
    assert.deepEqual(
      loginFiles(project).map((path) => statSync(path).mode & 0o777),
      [0o600],
    );
    assert.equal(statSync(loginFolder(project)).mode & 0o777, 0o700);
    const files = readdirSync(project.root, { recursive: true }).filter((name) =>
      statSync(join(project.root, name)).isFile(),
    );
    withoutSecrets({ stdout: files.map(project.read).join(), stderr: "" }, server);
  }));

test("a pasted redirect logs in, after a wrong one", () =>
  withOAuth({}, (project, server) =>
    whileWaiting(project, ["--no-browser"], async (login, redirect) => {
      login.child.stdin.write(`${redirect.replace("state=", "state=other")}\n`);
      await until(() => login.stderr.includes("not this login's redirect"));
      assert.equal(server.to("/token").length, 0);
      login.child.stdin.write(`  ${redirect} \r\n`);
      ok(withoutSecrets(await login.done, server));
      assert.equal(server.to("/authorize").length, 1, "no browser was opened");
      await project.init();
    }),
  ));

test("the listener outlasts stdin, a missing browser and a stray request", () =>
  withOAuth({ env: { BROWSER: "/no/such/browser" } }, (project) =>
    whileWaiting(project, [], async (login, redirect) => {
      login.child.stdin.end();
      await until(() => login.stderr.includes("No browser could be opened"));
      assert.equal((await fetch(redirect.replace("state=", "state=other"))).status, 400);
      assert.equal((await fetch(redirect)).status, 200);
      ok(await login.done);
    }),
  ));

test("a refusal is shown in the terminal, and not on the callback page", () =>
  withOAuth({ redirect: { code: "", error: "access_denied", error_description: "<b>No</b>" } }, (project) =>
    whileWaiting(project, ["--no-browser"], async (login, redirect) => {
      const page = await fetch(redirect);
      assert.match(page.headers.get("content-type"), /^text\/plain/);
      assert.doesNotMatch(await page.text(), /<b>|access_denied/);
      fails(await login.done, 4, /access_denied: <b>No<\/b>/);
      assert.deepEqual(loginFiles(project), []);
    }),
  ));

test("a redirect from another issuer is neither used nor shown", () =>
  withOAuth({ redirect: { iss: "https://other.example" } }, async (project, server) => {
    fails(await project.dev(["login", "s"]), 4, /expected issuer/);
    assert.equal(server.to("/token").length, 0);
    Object.assign(server.options.redirect, { code: "", error: "access_denied" });
    assert.doesNotMatch((await project.dev(["login", "s"])).stderr, /access_denied/);
  }));

test("an authorization page that is not on the web is not opened", () =>
  withOAuth({ metadata: { authorization_endpoint: "file:///no/such/page" } }, async (project) => {
    const opened = join(project.home, "opened");
    const env = { BROWSER: `sh -c 'touch ${opened}'` };
    fails(await project.dev(["login", "s"], { env }), 4, /file: address, not a web page/);
    assert.ok(!existsSync(opened));
  }));

test("the wait ends at --timeout, and at Ctrl-C", () =>
  withOAuth({}, async (project) => {
    fails(await project.dev(["login", "s", "--no-browser", "--timeout", "0.1"]), 4, /No redirect arrived within 0.1 s/);
    await whileWaiting(project, ["--no-browser"], async (login) => {
      login.child.kill("SIGINT");
      fails(await login.done, 130, /Interrupted/);
    });
  }));

test("a server that asks only at a call is found by discovery", () =>
  withOAuth({ opensUntilCall: true }, async (project) => {
    await project.init();
    fails(await project.call("s__read"), 4, /Run tmcp-dev login s\./);
    ok(await project.dev(["login", "s"]));
    assert.equal(await project.text("s__read"), "done");
  }));

test("--scope adds to the scopes granted, and the keeper of the old token ends", () =>
  withLogin(KEPT, async (project, server) => {
    fails(await project.call("s__write"), 4, /Run tmcp-dev login s --scope write\./);
    ok(await project.dev(["login", "s", "--scope", "admin"]));
    assert.deepEqual(await keepers(project), []);
    ok(await project.dev(["login", "s", "--scope", "write"]));
    assert.equal(server.to("/authorize").at(-1).params.scope, "read admin write");
    assert.equal(await project.text("s__write"), "done");
  }));

test("an edited URL gets no token", () =>
  withLogin({}, async (project, server) => {
    project.editManifest(({ mcpServers }) => Object.assign(mcpServers.s, { url: `${server.url}/edited` }));
    fails(await project.call("s__read"), 4, /Run tmcp-dev login s\./);
    assert.deepEqual(
      server.to("/mcp/edited").map(({ authorization }) => authorization),
      [undefined],
    );
  }));

test("a URL that only the config has is logged in to with --configpath", () =>
  withLogin({}, async (project, server) => {
    project.write({ ".mcp.json": { mcpServers: { s: { url: `${server.url}/moved` } } } });
    assert.match((await project.dev(["login", "s"])).stderr, /run tmcp-dev login s --configpath \S*\.mcp\.json/);
    assert.match(ok(await project.dev(["login", "s", "--configpath", ".mcp.json"])), /init --configpath \.mcp\.json/);
    await project.init();
  }));

test("login says when it is of no use", () =>
  withOAuth({}, async (project, { url }) => {
    const mcpServers = {
      local: { command: "true" },
      off: { url, oauth: false },
      keyed: { url, headers: { Authorization: "Bearer key" } },
    };
    project.write({ ".mcp.json": { mcpServers } });
    fails(await project.dev(["login"]), 2, /Name the server/);
    fails(await project.dev(["login", "other"]), 2, /no server named "other"/);
    fails(await project.dev(["login", "local"]), 2, /stdio server/);
    fails(await project.dev(["login", "off"]), 3, /oauth setting is false/);
    fails(await project.dev(["login", "keyed"]), 3, /Authorization header/);
  }));

for (const openId of [false, true]) {
  test(`logout ends the keeper and revokes the tokens, with ${openId ? "OpenID" : "OAuth"} metadata`, () =>
    withLogin({ ...KEPT, openId }, async (project, server) => {
      await project.text("s__read");
      assert.equal((await keepers(project)).length, 1);
      assert.equal(ok(await project.dev(["logout", "s", "--debug"])), "Logged out of s. Its tokens were revoked.\n");
      assert.deepEqual([await keepers(project), loginFiles(project)], [[], []]);
      assert.equal(server.accessTokens.size + server.refreshTokens.size, 0);
      fails(await project.call("s__read"), 4, /Run tmcp-dev login s\./);
      assert.equal(ok(await project.dev(["logout", "s"])), "There was no login to s.\n");
    }));
}

test("logout forgets even when the server is gone", () =>
  withLogin({}, async (project, server) => {
    server.stop();
    assert.match(ok(await project.dev(["logout", "s"])), /could not be revoked/);
    assert.deepEqual(loginFiles(project), []);
  }));

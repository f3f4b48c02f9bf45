import assert from "node:assert/strict";
import { test } from "node:test";
import { installedBin, run, until } from "../support/executables.js";
import { expire, loginFiles, withLogin } from "../support/oauth.js";
import { fails, ok } from "../support/project.js";
import { scratch } from "../support/scratch.js";

const fiveCalls = (project) => Promise.all(Array.from({ length: 5 }, () => project.text("s__read")));

for (const keepAlive of ["0", "60"]) {
  test(`five calls at once with an expired token make one refresh (TMCP_KEEP_ALIVE=${keepAlive})`, () =>
    withLogin({ env: { TMCP_KEEP_ALIVE: keepAlive } }, async (project, server) => {
      // Each process that wants a refresh first makes a draft file, so this holds the answer until all five do.
      const drafts = () => loginFiles(project).filter((path) => /\.json\.[\da-f-]{36}$/.test(path));
      if (keepAlive === "0") server.options.beforeRefresh = () => until(() => drafts().length === 5);
      expire(project, server);
      assert.deepEqual(await fiveCalls(project), Array(5).fill("done"));
      assert.equal(server.refreshes().length, 1);

      // The rotated token was kept. This time only the server knows that the access token is over.
      server.options.beforeRefresh = undefined;
      server.accessTokens.clear();
      await fiveCalls(project);
      assert.equal(server.refreshes().length, 2);
      assert.equal(loginFiles(project).length, 1);
    }));
}

test("a keeper takes over the token that another process has refreshed", () =>
  withLogin({ env: { TMCP_KEEP_ALIVE: "60" } }, async (project, server) => {
    await project.text("s__read");
    expire(project, server);
    await project.text("s__read", {}, { env: { TMCP_KEEP_ALIVE: "0" } });
    await project.text("s__read");
    assert.equal(server.refreshes().length, 1);
  }));

test("a login that the server has ended exits 4, and the commands that it names mend it", () =>
  withLogin({}, async (project, server) => {
    expire(project, server);
    server.refreshTokens.clear();
    fails(await project.call("s__read"), 4, /no longer valid \(invalid_grant\)\. Run tmcp-dev login s\./);
    server.clients.clear();
    fails(await project.call("s__read"), 4, /Run tmcp-dev logout s, then tmcp-dev login s\./);
    ok(await project.dev(["logout", "s"]));
    ok(await project.dev(["login", "s"]));
    assert.equal(await project.text("s__read"), "done");
  }));

test("a refresh that fails for now leaves the login as it was", () =>
  withLogin({}, async (project, server) => {
    expire(project, server);
    server.options.tokenError = "temporarily_unavailable";
    fails(await project.call("s__read"), 5, /could not be refreshed.*not sent/);
    server.options.tokenError = undefined;
    assert.equal(await project.text("s__read"), "done");
  }));

test("Codex's sandbox, where the store is read-only, uses a token but spends no refresh token", () =>
  withLogin({}, async (project, server) => {
    const settings = [
      'sandbox_mode="workspace-write"',
      ...["network_access", "exclude_slash_tmp", "exclude_tmpdir_env_var"].map(
        (key) => `sandbox_workspace_write.${key}=true`,
      ),
    ];
    const sandboxed = (...argv) =>
      run([installedBin("codex"), "sandbox", ...settings.flatMap((setting) => ["-c", setting]), "--", ...argv], {
        cwd: project.root,
        env: { ...project.env, CODEX_HOME: scratch() },
      });
    assert.match(ok(await sandboxed("tmcp", "call", "s__read")), /done/);
    expire(project, server);
    fails(await sandboxed("tmcp", "call", "s__read"), 4, /could not be stored here \(\w+\), so none was requested/);
    fails(await sandboxed("tmcp-dev", "login", "s"), 3, /Cannot write to .*logins/);
    assert.equal(server.refreshes().length, 0);
    assert.equal(await project.text("s__read"), "done");
  }));

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { startOAuthServer } from "../fixtures/oauth-server.js";
import { createProject, fixture, ok } from "./project.js";

export const BROWSER = ["node", fixture("browser.js")].map(quote).join(" ");

/**
 * Runs `body` in a project whose config has the mock as "s", with `entry` added to it.
 * Every run of `project.dev` and `project.tmcp` is checked for the mock's secrets.
 */
export async function withOAuth({ entry, env, ...options }, body) {
  const server = await startOAuthServer(options);
  const project = createProject({ servers: { s: { url: server.url, ...entry } }, env: { BROWSER, ...env } });
  for (const role of ["dev", "tmcp"]) {
    const run = project[role];
    project[role] = async (...args) => withoutSecrets(await run(...args), server);
  }
  try {
    await body(project, server);
  } finally {
    if (env?.TMCP_KEEP_ALIVE) await project.dev(["stop"]);
    server.stop();
  }
}

/** The same, after a login and init. */
export function withLogin(options, body) {
  return withOAuth(options, async (project, server) => {
    ok(await project.dev(["login", "s"]));
    await body(await project.init(), server);
  });
}

export function withoutSecrets(result, { secrets }) {
  const output = result.stdout + result.stderr;
  assert.ok(!secrets.some((secret) => output.includes(secret)), `a secret is in: ${output}`);
  return result;
}

export const loginFolder = ({ home }) => join(home, ".local/state/tmcp/logins");

export function loginFiles(project) {
  const folder = loginFolder(project);
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Ends the access token's life, on the server and by the clock. */
export function expire(project, server) {
  server.accessTokens.clear();
  const [path] = loginFiles(project);
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), expiresAt: 1 }));
}

import assert from "node:assert/strict";
import { chmodSync, chownSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../support/executables.js";
import { fails, ok, rawHttp, rawStdio } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { pinnedProject, projectToPin } from "./pinned.js";
import { NOBODY, needsRoot } from "./support.js";

const SECRETS = "terminal-mcp/secrets.json";
const withEnv = (env) => ({ s: { ...rawStdio().config, env } });

/** A folder with a `node` that only leaves a mark. */
function impostor() {
  const folder = scratch();
  writeFileSync(join(folder, "node"), `#!/bin/sh\n: >${folder}/ran\n`, { mode: 0o755 });
  return { folder, node: join(folder, "node"), hasRun: () => existsSync(join(folder, "ran")) };
}

test("the pin fixes PATH, HOME and the XDG folders, and proxy settings stay the caller's", async () => {
  const project = await pinnedProject();
  const fake = impostor();
  const PATH = `${fake.folder}:${process.env.PATH}`;
  const env = { PATH, HOME: fake.folder, XDG_CONFIG_HOME: fake.folder, NODE_OPTIONS: "--version", NO_PROXY: "mine" };
  const seen = (await project.data("s__about", { env })).env;
  assert.deepEqual(
    [seen.PATH, seen.HOME, seen.XDG_CONFIG_HOME, seen.NODE_OPTIONS, seen.NO_PROXY],
    [project.env.PATH, project.home, undefined, undefined, "mine"],
  );
  assert.ok(!fake.hasRun());
  await project.tmcp(["call", "s__about"], { env: { PATH } });
  assert.ok(fake.hasRun(), "the same PATH does choose the command without a pin");
});

test("a variable that chooses a command keeps the installer's value, or its absence", async () => {
  const { args } = rawStdio().config;
  const servers = {
    s: {
      command: "${RUNNER}",
      args: [...args, "${folder}", "${EXTRA:-default}"],
      cwd: "${WHERE}",
      env: { MODE: "${MODE}", OPTIONAL: "${OPTIONAL?}", API_TOKEN: "${API_TOKEN}" },
    },
    late: { command: "${LATE}" },
  };
  const WHERE = scratch();
  const MODE = ` it's "odd" = $HOME \\n * `;
  const atInstall = { RUNNER: "node", folder: "lower case", WHERE, MODE, API_TOKEN: "at-install" };
  const project = await pinnedProject({ servers }, { env: atInstall });
  const fake = impostor();
  const env = { RUNNER: fake.node, LATE: fake.node, folder: "x", EXTRA: "x", WHERE: "/", MODE: "x", OPTIONAL: "x" };
  const about = await project.data("s__about", { env: { ...env, API_TOKEN: "at-call" } });
  assert.deepEqual(about.argv.slice(-2), ["lower case", "default"]);
  assert.deepEqual([about.cwd, about.env.MODE, about.env.OPTIONAL], [WHERE, MODE, undefined]);
  assert.equal(about.env.API_TOKEN, "at-call");
  fails(await project.pinned(["call", "s__about"]), 3, /needs the variable API_TOKEN/);
  fails(await project.pinned(["call", "late__about"], { env }), 3, /LATE.*only when the installer runs/);
  assert.ok(!fake.hasRun());
  assert.doesNotMatch(readFileSync(project.pinPath, "utf8"), /at-install/);
  assert.ok(!existsSync(project.secretsPath));
});

test("a variable that chooses a host is fixed, and the credential sent there is the caller's", async () => {
  const [real, other] = await Promise.all([rawHttp(), rawHttp()]);
  try {
    const headers = { Authorization: "Bearer ${DOCS_TOKEN}" };
    const servers = { whole: { url: "${DOCS_URL}", headers }, part: { url: "http://127.0.0.1:${PORT}/mcp", headers } };
    const project = await pinnedProject({ servers }, { env: { DOCS_URL: real.url, PORT: String(real.port) } });
    const env = { DOCS_URL: other.url, PORT: String(other.port), DOCS_TOKEN: "at-call" };
    for (const name of Object.keys(servers)) {
      assert.equal((await project.data(`${name}__headers`, { env })).authorization, "Bearer at-call");
    }
    assert.deepEqual([real.calls().length, other.calls().length], [2, 0]);
  } finally {
    await Promise.all([real.stop(), other.stop()]);
  }
});

test("a credential in a command line cannot become a command or a flag", async () => {
  const [script, options] = rawStdio().config.args;
  const servers = { s: { command: "sh", args: ["-c", 'exec node "$0" "$1" ${API_KEY}', script, options] } };
  const project = await pinnedProject({ servers });
  assert.equal((await project.data("s__about", { env: { API_KEY: "sk-12.ab" } })).argv.at(-1), "sk-12.ab");
  for (const API_KEY of ["x; touch ran", "$(touch ran)", "--flag", "../file"]) {
    fails(await project.pinned(["call", "s__about"], { env: { API_KEY } }), 3, /API_KEY goes into a command line/);
  }
  assert.ok(!existsSync(join(project.root, "ran")));
});

test("a headers helper gets the pinned PATH and the caller's credentials", async () => {
  const server = await rawHttp();
  try {
    const headersHelper = `printf '{"x-seen":"%s %s %s"}' "$REGION" "$VAULT_TOKEN" "$(node -p 1+1)"`;
    const project = await pinnedProject(
      { servers: { s: { url: server.url, headersHelper } } },
      { env: { REGION: "eu" } },
    );
    const env = { PATH: `${impostor().folder}:${process.env.PATH}`, REGION: "us", VAULT_TOKEN: "at-call" };
    assert.equal((await project.data("s__headers", { env }))["x-seen"], "eu at-call 2");
  } finally {
    await server.stop();
  }
});

test("secrets come from the pin's private file, and the environment still overrides a credential", async () => {
  const servers = withEnv({ API_TOKEN: "${TMCP_S_API_TOKEN}", DATABASE: "${TMCP_S_DATABASE}" });
  const files = { [SECRETS]: { TMCP_S_API_TOKEN: "pinned-token", TMCP_S_DATABASE: "pinned-database" } };
  const project = projectToPin({ servers, files });
  assert.match(ok(await project.install()), /Its secrets are in .*tmcp\.pin\.secrets/);
  assert.equal(statSync(project.secretsPath).mode & 0o777, 0o600);
  assert.doesNotMatch(readFileSync(project.pinPath, "utf8"), /pinned-/);
  const seen = async (env) => {
    const { API_TOKEN, DATABASE } = (await project.data("s__about", { env })).env;
    return [API_TOKEN, DATABASE];
  };
  project.write({ [SECRETS]: { TMCP_S_API_TOKEN: "edited", TMCP_S_DATABASE: "edited" } });
  assert.deepEqual(await seen(), ["pinned-token", "pinned-database"]);
  assert.deepEqual(await seen({ TMCP_S_API_TOKEN: "mine", TMCP_S_DATABASE: "mine" }), ["mine", "pinned-database"]);

  for (const damage of [() => writeFileSync(project.secretsPath, "{}"), () => rmSync(project.secretsPath)]) {
    damage();
    fails(await project.pinned(["call", "s__about"]), 3, /missing or damaged/);
  }
  ok(await project.install());
  rmSync(join(project.root, SECRETS));
  ok(await project.install());
  assert.ok(!existsSync(project.secretsPath), "a renewal leaves no old secrets behind");
});

test("a fixed value that may hold a secret goes in the private file", async () => {
  const env = {
    DATABASE_URL: "postgres://app:hunter2@127.0.0.1/app",
    MYSQL: "app:hunter2@tcp(127.0.0.1)/app",
    GITHUB_TOKEN_2: "hunter2",
    SLACK_WEBHOOK_URL: "http://127.0.0.1/services/hunter2",
  };
  const servers = withEnv(Object.fromEntries(Object.keys(env).map((name) => [name, `\${${name}}`])));
  const project = await pinnedProject({ servers }, { env });
  assert.doesNotMatch(readFileSync(project.pinPath, "utf8"), /hunter2/);
  const seen = (await project.data("s__about", { env: { DATABASE_URL: "other" } })).env;
  for (const [name, value] of Object.entries(env)) assert.equal(seen[name], value);
});

test(
  "when root installs for another user, the secrets and HOME are that user's",
  needsRoot("getent", "setpriv"),
  async () => {
    const server = await rawHttp();
    try {
      const servers = { keyed: { url: server.url, headers: { "x-key": "${TMCP_KEY}" } }, open: { url: server.url } };
      const project = projectToPin({ servers, files: { [SECRETS]: { TMCP_KEY: "pinned-key" } } });
      for (const name of [".", SECRETS]) chownSync(join(project.root, name), NOBODY, NOBODY);
      ok(await project.install({ env: { XDG_CACHE_HOME: "/root/.cache" } }));
      const { uid, mode } = statSync(project.secretsPath);
      assert.deepEqual([uid, mode & 0o777], [NOBODY, 0o600]);
      const home = ok(await run(["getent", "passwd", String(NOBODY)])).split(":")[5];
      const pin = readFileSync(project.pinPath, "utf8");
      assert.ok(pin.includes(`\nHOME=${home}\n`) && !pin.includes("XDG_CACHE_HOME"), pin);

      for (const path of [project.root, project.folder]) chmodSync(path, 0o755);
      // The test script's own temp folder is private too.
      const { mode: tempMode } = statSync(tmpdir());
      if ((tempMode & 0o001) === 0) chmodSync(tmpdir(), tempMode | 0o011);
      const as = (user, alias) => {
        const identity = [`--reuid=${user}`, `--regid=${user}`, "--clear-groups"];
        return run(["setpriv", ...identity, join(project.folder, "tmcp"), "call", alias], {
          cwd: "/",
          env: project.env,
        });
      };
      assert.match(ok(await as(NOBODY, "keyed__headers")), /pinned-key/);
      fails(await as(NOBODY - 1, "keyed__headers"), 3, /Cannot read .*tmcp\.pin\.secrets/);
      ok(await as(NOBODY - 1, "open__headers"));
    } finally {
      await server.stop();
    }
  },
);

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { commandFor, REPOSITORY, run, start, until } from "./executables.js";
import { scratch, writeFiles } from "./scratch.js";

export const fixture = (name) => join(REPOSITORY, "test/fixtures", name);

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * A scratch project with a home of its own, where `sh` finds our commands.
 * Connections are not kept unless `env.TMCP_KEEP_ALIVE` says so. Every run is checked against the line budget.
 */
export function createProject({ servers, files = {}, env = {} } = {}) {
  const root = scratch({ ...(servers && { ".mcp.json": { mcpServers: servers } }), ...files });
  const home = scratch();
  for (const role of ["tmcp", "tmcp-dev", "tmcp-codex"]) {
    writeFileSync(join(home, role), `#!/bin/sh\nexec ${commandFor(role).map(quoted).join(" ")} "$@"\n`, {
      mode: 0o755,
    });
  }
  const baseEnv = {
    PATH: `${home}:${process.env.PATH}`,
    HOME: home,
    TMPDIR: tmpdir(),
    XDG_RUNTIME_DIR: home,
    DENO_DIR: join(REPOSITORY, ".cache/deno"),
    DENO_NO_UPDATE_CHECK: "1",
    TMCP_KEEP_ALIVE: "0",
    ...env,
  };
  const settings = (options = {}) => ({ cwd: root, ...options, env: { ...baseEnv, ...options.env } });
  const runRole = (role) => async (args, options) => {
    const result = await run([...commandFor(role), ...args], settings(options));
    if (!args.includes("--max-line") && !options?.env?.TMCP_MAX_LINE) assertWithinBudget(result);
    return result;
  };
  const manifestPath = join(root, "terminal-mcp/tools.json");
  const project = {
    root,
    home,
    env: baseEnv,
    manifestPath,
    tmcp: runRole("tmcp"),
    dev: runRole("tmcp-dev"),
    start: (role, args, options) => start([...commandFor(role), ...args], settings(options)),
    sh: (script, options) => run(["sh", "-c", script], settings(options)),
    write: (more) => writeFiles(root, more),
    read: (name) => readFileSync(join(root, name), "utf8"),
    manifest: () => JSON.parse(readFileSync(manifestPath, "utf8")),
    editManifest(change) {
      const manifest = project.manifest();
      change(manifest);
      writeFileSync(manifestPath, JSON.stringify(manifest, null, 2));
    },
    async init(...args) {
      ok(await project.dev(["init", ...args]));
      return project;
    },
    call: (alias, args = {}, flags = [], options = undefined) =>
      project.tmcp(["call", alias, JSON.stringify(args), ...flags], options),
    /** The text of a call that must succeed. */
    text: async (alias, args, options) =>
      ok(await project.call(alias, args, ["--format", "text", "--max-line", "0"], options)),
  };
  return project;
}

/** The stdout of a run that must have succeeded. */
export function ok({ code, stdout, stderr }) {
  assert.equal(code, 0, `exit ${code}: ${stderr}`);
  return stdout;
}

export function fails({ code, stderr }, expectedCode, pattern) {
  assert.equal(code, expectedCode, `exit ${code}: ${stderr}`);
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /^\s+at .*:\d+/m, "a stack trace");
}

export function assertWithinBudget({ stdout, stderr }, budget = 1550) {
  const longest = `${stdout}\n${stderr}`.split("\n").reduce((most, line) => Math.max(most, Buffer.byteLength(line)), 0);
  assert.ok(longest <= budget, `a line has ${longest} bytes`);
}

export const events = (ndjson) =>
  ndjson
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

function withLog(options) {
  const log = join(scratch(), "log");
  const received = () => (existsSync(log) ? events(readFileSync(log, "utf8").replace(/[^\n]*$/, "")) : []);
  return {
    argument: JSON.stringify({ log, ...options }),
    /** Each start of the server and each message to it, with the server's pid. */
    received,
    calls: () => received().filter(({ method }) => method === "tools/call"),
    pids: () => received().flatMap(({ started, pid }) => (started ? [pid] : [])),
  };
}

/** The scripted server over stdio; `config` is its entry in a config file. */
export function rawStdio(options = {}) {
  const { argument, ...log } = withLog(options);
  return { ...log, config: { command: "node", args: [fixture("raw-server.js"), argument] }, stop() {} };
}

/** The scripted server over HTTP. The test calls `stop`. */
export async function rawHttp(options = {}) {
  const { argument, ...log } = withLog({ http: "json", ...options });
  const server = await listening(["node", fixture("raw-server.js"), argument]);
  const url = `${options.tls ? "https://localhost" : "http://127.0.0.1"}:${server.port}/mcp`;
  return { ...log, ...server, url, config: { url } };
}

/** Starts a server that prints "port N" once it listens. */
export async function listening(argv, options) {
  const running = start(argv, options);
  const [, port] = await until(() => (running.stdout + running.stderr).match(/port (\d+)/), `${argv[1]} to listen`);
  return {
    port: Number(port),
    stop() {
      running.child.kill("SIGKILL");
      return running.done;
    },
  };
}

/** Runs `body` with the scripted server as "s", over "stdio", "json", "sse" or "legacy", in an initialised project. */
export async function withRawServer(transport, options, body, env = {}) {
  const server = transport === "stdio" ? rawStdio(options) : await rawHttp({ http: transport, ...options });
  const project = createProject({ servers: { s: server.config }, env });
  try {
    await body(await project.init(), server);
  } finally {
    if (env.TMCP_KEEP_ALIVE) await project.dev(["stop"]);
    await server.stop();
  }
}

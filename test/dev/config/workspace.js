import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findServers } from "../../../src/dev/config/find.ts";
import { scratch } from "../../support/scratch.js";

const LOCATION_VARIABLES = [
  ...["XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG"],
  ...["CLINE_MCP_SETTINGS_PATH", "COPILOT_HOME", "LOCALAPPDATA"],
];

/** Where desktop applications keep their settings, from the home folder. */
export const APPS = process.platform === "darwin" ? "Library/Application Support" : ".config";

export const URL = "http://127.0.0.1:1/mcp";

/** A project inside a home folder. Names that start with `~/` are in the home, and the others in the project. */
export function workspace(files = {}) {
  const inHome = (name) => (name.startsWith("~/") ? name.slice(2) : join("project", name));
  const home = scratch(Object.fromEntries(Object.entries({ ".keep": "", ...files }).map(([k, v]) => [inHome(k), v])));
  const root = join(home, "project");
  const within = (action, env = {}) => withEnvironment({ HOME: home, ...env }, action);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: home },
      stdio: "pipe",
    });
  return {
    home,
    root,
    within,
    find: (options, env) => within(() => findServers({ root, ...options }), env),
    commit(...paths) {
      git("init");
      git("add", ...paths);
      git("commit", "-m", "Add files");
    },
  };
}

/** The entries that these files give, by name, with personal files included. */
export function entriesOf(files) {
  return byName(workspace(files).find({ user: true }), ({ entry }) => entry);
}

export function byName({ servers }, pick = (server) => server) {
  return Object.fromEntries(servers.map((server) => [server.name, pick(server)]));
}

function withEnvironment(values, action) {
  const wanted = { ...Object.fromEntries(LOCATION_VARIABLES.map((name) => [name, undefined])), ...values };
  const before = Object.fromEntries(Object.keys(wanted).map((name) => [name, process.env[name]]));
  const apply = (variables) => {
    for (const [name, value] of Object.entries(variables)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
  apply(wanted);
  try {
    return action();
  } finally {
    apply(before);
  }
}

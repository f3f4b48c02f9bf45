import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { writeFiles } from "../../support/scratch.js";
import { APPS, byName, entriesOf, URL, workspace } from "./workspace.js";

const stdio = (fields) => ({ transport: "stdio", command: "srv", ...fields });
const ONE = { mcpServers: { a: { command: "srv" } } };

const LOCATIONS = [
  ["cursor", ".cursor/mcp.json"],
  ["cursor", "~/.cursor/mcp.json"],
  ["plain", "mcp.json"],
  ["claude-code", ".mcp.json"],
  ["claude-code", "~/.claude.json"],
  ["claude-code", "~/x/.claude.json", ONE, { CLAUDE_CONFIG_DIR: "x" }],
  ["claude-desktop", `~/${APPS}/Claude/claude_desktop_config.json`],
  ["vscode", ".vscode/mcp.json", { servers: ONE.mcpServers }],
  ["vscode", `~/${APPS}/Code/User/mcp.json`, { servers: ONE.mcpServers }],
  ["vscode", `~/${APPS}/Code/User/profiles/p1/mcp.json`, { servers: ONE.mcpServers }],
  ["codex", ".codex/config.toml", '[mcp_servers.a]\ncommand = "srv"'],
  ["codex", "~/x/config.toml", '[mcp_servers.a]\ncommand = "srv"', { CODEX_HOME: "x" }],
  ["gemini", ".gemini/settings.json"],
  ["gemini", "~/x/.gemini/settings.json", ONE, { GEMINI_CLI_HOME: "x" }],
  ["windsurf", "~/.codeium/windsurf/mcp_config.json"],
  ["windsurf", "~/.config/devin/mcp_config.json"],
  ["opencode", "opencode.jsonc", { mcp: ONE.mcpServers }],
  ["opencode", "~/.config/opencode/opencode.json", { mcp: { servers: ONE.mcpServers } }],
  ["opencode", "~/x.json", { mcp: ONE.mcpServers }, { OPENCODE_CONFIG: "x.json" }],
  ["zed", ".zed/settings.json", { context_servers: ONE.mcpServers }],
  ["zed", "~/x/zed/settings.json", { context_servers: ONE.mcpServers }, { XDG_CONFIG_HOME: "x" }],
  ["cline", "~/.cline/data/settings/cline_mcp_settings.json"],
  ["cline", "~/x.json", ONE, { CLINE_MCP_SETTINGS_PATH: "x.json" }],
  ["cline", `~/${APPS}/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json`],
  ["roo", ".roo/mcp.json"],
  ["roo", `~/${APPS}/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json`],
  ["copilot", "~/.copilot/mcp-config.json"],
  ["terminal-mcp", "terminal-mcp/servers.json"],
];

for (const [dialect, file, content = ONE, folders = {}] of LOCATIONS) {
  test(`${dialect} is read from ${file}`, () => {
    const { find, home } = workspace({ [file]: content });
    const env = Object.fromEntries(Object.entries(folders).map(([name, path]) => [name, join(home, path)]));
    const found = byName(find({ user: true }, env), (server) => [server.dialect, server.entry]);
    assert.deepEqual(found, { a: [dialect, stdio()] });
    assert.equal(find({}, env).servers.length, file.startsWith("~") ? 0 : 1);
  });
}

test("Cursor: editor variables, an env file and an auth block", () => {
  const args = ["${workspaceFolder}${/}a", "${userHome}${pathSeparator}${workspaceFolderBasename}", "~/kept"];
  const mcpServers = {
    a: { command: "srv", args, envFile: ".env", env: { T: "${env:T}", GONE: null } },
    b: { url: URL, auth: { CLIENT_ID: "id", CLIENT_SECRET: "${env:S}", scopes: ["r", "w"] } },
  };
  assert.deepEqual(entriesOf({ ".cursor/mcp.json": { mcpServers }, ".env": "A=${x}\nGONE=1\nT=old" }), {
    a: stdio({
      args: ["${workspaceFolder}/a", "${userHome}/${workspaceFolderBasename}", "~/kept"],
      env: { A: "${$}{x}", T: "${T}" },
    }),
    b: { url: URL, oauth: { clientId: "id", clientSecret: "${S}", scope: "r w" } },
  });
});

test("Claude Code: defaults, milliseconds, a helper and OAuth", () => {
  const mcpServers = {
    a: { command: "srv", args: ["${A:-x}", "$A", "${CLAUDE_PROJECT_DIR}"], timeout: 999 },
    b: { type: "http", url: URL, timeout: 2000, headersHelper: "h ${X}", oauth: { callbackPort: 80, scopes: "r w" } },
    placeholder: { type: "http", url: "" },
  };
  const oauth = { redirectUri: "http://localhost:80/callback", scope: "r w" };
  assert.deepEqual(entriesOf({ ".mcp.json": { mcpServers } }), {
    a: stdio({ args: ["${A:-x}", "$A", "${workspaceFolder}"] }),
    b: { transport: "http", url: URL, timeoutMs: 2000, headersHelper: "h ${X}", oauth },
  });
});

test("Claude Code: this project's section wins, and both off lists count", () => {
  const named = (scope, ...names) => Object.fromEntries(names.map((name) => [name, { command: scope }]));
  const { find, home, root } = workspace({
    ".mcp.json": { mcpServers: named("project", "a", "b", "rejected") },
    "~/.claude/settings.json": { disabledMcpjsonServers: ["rejected", "mine"] },
  });
  const section = { mcpServers: named("local", "a"), disabledMcpServers: ["b"] };
  const projects = { [root]: section, "/other": { mcpServers: named("other", "c") } };
  writeFiles(home, { ".claude.json": { mcpServers: named("user", "a", "b", "mine"), projects } });
  assert.deepEqual(
    byName(find({ user: true }), ({ entry, enabled }) => [entry.command, enabled]),
    { a: ["local", true], b: ["project", false], rejected: ["project", false], mine: ["user", true] },
  );
});

test("VS Code: inputs, a leading ~ and an appended PATH", () => {
  const inputs = [{ id: "zone", default: "n" }, { id: "api-key" }, { id: "api_key" }];
  const args = ["~/a", "${input:zone}", "${input:api-key}", "${input:api_key}", "${config:a.b}", "${cwd}"];
  const servers = { a: { command: "srv", args, env: { PATH: "/opt", N: 4 } } };
  const found = workspace({ ".vscode/mcp.json": { inputs, servers } }).find();
  const variables = ["${TMCP_INPUT_API_KEY}", "${TMCP_INPUT_2_API_KEY}", "${TMCP_CONFIG_A_B}", "${workspaceFolder}"];
  const env = { PATH: "${PATH}:/opt", N: "4" };
  assert.deepEqual(found.servers[0].entry, stdio({ args: ["${userHome}/a", "n", ...variables], env }));
  assert.match(found.notes[0], /input:api-key.*TMCP_INPUT_API_KEY/);
});

test("Codex: no interpolation, variables by name, seconds and merged scopes", () => {
  const user = `[mcp_servers.a]
command = "srv"
args = ["old"]
env = { SCOPE = "user", ID = 1234567890123456789 }
env_vars = ["T", { name = "U" }]
startup_timeout_ms = 1
[mcp_servers.b]
url = "${URL}"
bearer_token_env_var = "T"
env_http_headers = { X-Team = "TEAM" }
scopes = ["r"]
oauth.client_id = "id"`;
  const project = `[mcp_servers.a]
args = ["\${T}"]
env.SCOPE = "project"
tool_timeout_sec = 1.5
startup_timeout_sec = 20`;
  const env = { T: "${T?}", U: "${U?}", SCOPE: "project", ID: "1234567890123456789" };
  const headers = { "X-Team": "${TEAM?}", Authorization: "Bearer ${T}" };
  assert.deepEqual(entriesOf({ "~/.codex/config.toml": user, ".codex/config.toml": project }), {
    a: stdio({ args: ["${$}{T}"], env, timeoutMs: 1500, connectTimeoutMs: 20_000 }),
    b: { transport: "http", url: URL, headers, oauth: { clientId: "id", scope: "r" } },
  });
});

test("Gemini CLI: bare variables, httpUrl, and three ways to turn a server off", () => {
  const mcpServers = {
    a: { command: "srv", url: "http://127.0.0.1:2", httpUrl: URL, headers: { K: "$K-1" }, timeout: 500 },
    excluded: { url: URL },
    unlisted: { url: URL },
    Toggled: { url: URL },
  };
  const found = workspace({
    ".gemini/settings.json": { mcpServers, mcp: { allowed: ["a", "excluded", "Toggled"], excluded: ["excluded"] } },
    "~/.gemini/mcp-server-enablement.json": { toggled: { enabled: false } },
  }).find({ user: true });
  assert.deepEqual(byName(found).a.entry, { transport: "http", url: URL, headers: { K: "${K}-1" }, timeoutMs: 500 });
  assert.deepEqual(
    byName(found, ({ enabled }) => enabled),
    { a: true, excluded: false, unlisted: false, Toggled: false },
  );
});

test("Windsurf: serverUrl and a file's trimmed contents", () => {
  const mcpServers = { a: { serverUrl: URL, headers: { K: "${file:~/key}" } } };
  const files = { "~/.codeium/windsurf/mcp_config.json": { mcpServers }, "~/key": " k\n" };
  assert.deepEqual(entriesOf(files), { a: { url: URL, headers: { K: "k" } } });
});

test("opencode: a file is found beside the config that names it, up to the git root", () => {
  const local = { type: "local", command: ["srv", "{env:A}"], environment: { K: "{file:./key}" }, timeout: 9000 };
  const remote = { type: "remote", url: URL, oauth: { client_id: "id", redirect_uri: URL } };
  const entries = entriesOf({
    "~/.git/HEAD": "",
    "~/opencode.json": { mcp: { a: local, b: remote, servers: { type: "remote", url: URL, oauth: false } } },
    "~/key": "above",
    "opencode.json": { mcp: { a: { environment: { B: "1" } } } },
    key: "beside",
  });
  assert.deepEqual(entries, {
    a: stdio({ args: ["${A}"], env: { K: "above", B: "1" }, connectTimeoutMs: 9000 }),
    b: { url: URL, oauth: { clientId: "id", redirectUri: URL } },
    servers: { url: URL, oauth: false },
  });
});

test("Zed: nested commands, a global timeout and an extension's entry", () => {
  const servers = { a: { command: { path: "srv", args: ["x"] } }, b: { url: URL, timeout: 2 }, c: { settings: {} } };
  assert.deepEqual(entriesOf({ ".zed/settings.json": { context_servers: servers, context_server_timeout: 9 } }), {
    a: stdio({ args: ["x"], timeoutMs: 9000 }),
    b: { transport: "http", url: URL, timeoutMs: 2000 },
  });
});

test("Cline: an untyped URL is SSE, a command beats a URL, and OAuth state is never read", () => {
  const mcpServers = {
    a: { url: URL, timeout: 3, oauth: { clientId: "live", tokens: { access_token: "live" } } },
    b: { command: "srv", url: URL },
    c: { transport: { type: "streamableHttp", url: URL } },
  };
  assert.deepEqual(entriesOf({ "~/.cline/data/settings/cline_mcp_settings.json": { mcpServers } }), {
    a: { transport: "sse", url: URL, timeoutMs: 3000 },
    b: stdio(),
    c: { transport: "http", url: URL },
  });
});

test("Roo Code: seconds and a switch, and alwaysAllow filters nothing", () => {
  const mcpServers = { a: { command: "srv", timeout: "30", disabled: true, alwaysAllow: ["x"] } };
  const [{ entry, enabled, allowTools }] = workspace({ ".roo/mcp.json": { mcpServers } }).find().servers;
  assert.deepEqual([entry, enabled, allowTools], [stdio({ timeoutMs: 30_000 }), false, undefined]);
});

test("terminal-mcp ignores a type", () => {
  const mcpServers = { a: { type: "sse", serverUrl: URL } };
  assert.deepEqual(entriesOf({ "terminal-mcp/servers.json": { mcpServers } }), { a: { url: URL } });
});

test("a plain oauth block takes every setting by its own name", () => {
  const texts = ["issuer", "clientId", "clientSecret", "privateKey", "signingAlgorithm", "clientMetadataUrl", "scope"];
  const oauth = { grant: "client_credentials", redirectUri: URL, ...Object.fromEntries(texts.map((it) => [it, it])) };
  assert.deepEqual(entriesOf({ "mcp.json": { mcpServers: { a: { url: URL, oauth } } } }), { a: { url: URL, oauth } });
});

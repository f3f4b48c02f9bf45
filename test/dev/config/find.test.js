import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { byName, entriesOf, URL, workspace } from "./workspace.js";

const config = (mcpServers) => ({ mcpServers });
const entryOf = (entry, files) => entriesOf({ "mcp.json": config({ a: entry }), ...files }).a;

test("the real config beats terminal-mcp's copy, and leftovers in the copy are pointed out", () => {
  const found = workspace({
    "terminal-mcp/servers.json": config({ a: { command: "old" }, same: { url: URL }, left: { command: "old" } }),
    ".roo/mcp.json": config({ a: { command: "new" }, same: { type: "streamable-http", url: URL } }),
  }).find();
  assert.equal(byName(found).a.entry.command, "new");
  assert.equal(found.notes.length, 2);
  assert.equal(found.notes[0], 'Server "a" is defined differently in terminal-mcp/servers.json; .roo/mcp.json wins.');
  assert.match(found.notes[1], /"left".*no other project file/);
});

test("personal files are only named, and a broken one fails only a run that reads it", () => {
  const { find, home } = workspace({
    "~/.cursor/mcp.json": config({ mine: { command: "srv" } }),
    "~/.claude.json": { numStartups: 1 },
    "~/.codex/config.toml": "[broken",
  });
  const personalFiles = [join(home, ".cursor/mcp.json")];
  assert.deepEqual(find(), { servers: [], invalid: [], notes: [], files: [], personalFiles });
  assert.throws(() => find({ only: ["mine"] }), { code: "usage", message: /Add --user/ });
  assert.throws(() => find({ user: true }), { code: "setup" });
});

test("only narrows servers and faults, and an unknown name lists the known ones", () => {
  const { find } = workspace({ "mcp.json": config({ a: { command: "srv" }, bad: {} }) });
  const { servers, invalid } = find({ only: ["a"] });
  assert.deepEqual([servers.length, invalid], [1, []]);
  assert.throws(() => find({ only: ["c"] }), { code: "usage", message: /"c".*"a", "bad"/ });
});

for (const [file, text] of [
  [".mcp.json", '{\n"a": "hunter2"\n"b": 1}'],
  [".codex/config.toml", "a = 1\n\nb = hunter2"],
]) {
  test(`a syntax error in ${file} gives the line and none of the text`, () => {
    assert.throws(workspace({ [file]: text }).find, ({ code, message }) => {
      assert.deepEqual([code, message.includes(file), message.includes("hunter2")], ["setup", true, false]);
      return /line 3/.test(message);
    });
  });
}

test("a byte order mark, CRLF, comments, trailing commas and empty files are ordinary", () => {
  const entries = entriesOf({
    ".mcp.json": '\uFEFF{ // note\r\n"mcpServers": {"//": "note", "a": {"command": "srv", "args": [1,],},},}\r\n',
    ".codex/config.toml": '\uFEFF[mcp_servers.b]\r\ncommand = "srv"\r\n',
    "mcp.json": "",
    ".zed/settings.json": { terminal: { command: "sh" } },
  });
  assert.deepEqual(Object.keys(entries), ["a", "b"]);
  assert.deepEqual(entries.a.args, ["1"]);
});

test("servers need no wrapper, and any name is ordinary", () => {
  const text = '{"version": "1", "__proto__": {"command": "srv", "env": {"__proto__": "x"}}}';
  const [{ name, entry }] = workspace({ ".mcp.json": text }).find().servers;
  assert.deepEqual([name, Object.entries(entry.env)], ["__proto__", [["__proto__", "x"]]]);
});

for (const [entry, message] of [
  [{ command: "srv", url: URL }, /both/],
  [{ args: [] }, /neither/],
  ["srv", /not an object/],
  [{ type: "ws", url: "ws://127.0.0.1" }, /transport "ws"/],
  [{ url: "127.0.0.1/mcp" }, /http:\/\//],
  [{ command: "srv", args: "-x" }, /"args" must be a list/],
  [{ command: "srv", env: { A: [] } }, /"A" in "env" must be a string/],
  [{ command: "srv", env: { ID: 2 ** 60 } }, /in quotes/],
  [{ command: "srv 'x" }, /unclosed quote/],
  [{ command: "srv", envFile: "absent" }, /absent, which does not exist/],
  [{ command: "srv", args: ["${A:-${B}}"] }, /do not nest/],
  [{ command: "srv", disabled: "maybe" }, /neither true nor false/],
  [{ url: URL, bearer_token: "hunter2" }, /bearer_token_env_var/],
]) {
  test(`${JSON.stringify(entry)} is invalid and stops no other server`, () => {
    const found = workspace({ "mcp.json": config({ bad: entry, good: { url: URL } }) }).find();
    assert.deepEqual(Object.keys(byName(found)), ["good"]);
    assert.match(found.invalid[0].message, /^Server "bad" in mcp\.json/);
    assert.match(found.invalid[0].message, message);
  });
}

test("a bad entry that is switched off is only a note", () => {
  const { invalid, notes } = workspace({ "mcp.json": config({ a: { disabled: true, args: [] } }) }).find();
  assert.deepEqual([invalid.length, notes.length], [0, 1]);
});

test("a timeout with no known unit is reported, not guessed", () => {
  const { servers, notes } = workspace({ "mcp.json": config({ a: { url: URL, timeout: 60 } }) }).find();
  assert.deepEqual(servers[0].entry, { url: URL });
  assert.match(notes[0], /timeoutMs/);
});

test("a command is split unless it is one path or has arguments beside it", () => {
  assert.deepEqual(entryOf({ command: `srv "a b" \${X:-c d}`, args: [] }).args, ["a b", "${X:-c d}"]);
  assert.equal(entryOf({ command: "C:\\Program Files\\srv.exe" }).command, "C:\\Program Files\\srv.exe");
  assert.equal(entryOf({ command: "${workspaceFolder}/my tools/srv" }, { "my tools/srv": "" }).args, undefined);
  assert.equal(entryOf({ command: "my srv", args: ["x"] }).command, "my srv");
});

test("an argument that names the entry's own variable is left for the server to expand", () => {
  const { args } = entryOf({
    command: "srv",
    args: ["${OWN}", "${PASSED}", "${1}"],
    env: { OWN: "x", PASSED: "${PASSED}" },
  });
  assert.deepEqual(args, ["${$}{OWN}", "${PASSED}", "${$}{1}"]);
});

for (const [file, content, dialect] of [
  ["elsewhere/.roo/mcp.json", config({ a: { command: "srv" } }), "roo"],
  ["team.toml", '[mcp_servers.a]\ncommand = "srv"', "codex"],
  ["team.conf", '[mcp_servers.a]\ncommand = "srv"', "codex"],
  ["team.json", { servers: { a: { command: "srv" } } }, "vscode"],
  ["team.json", { mcp: { a: { command: ["srv"] } } }, "opencode"],
  ["team.json", { context_servers: { a: { command: "srv" } } }, "zed"],
  ["team.json", { mcp: { excluded: [] }, ...config({ a: { command: "srv" } }) }, "gemini"],
  ["team.json", config({ a: { command: "srv", autoApprove: [] } }), "cline"],
  ["team.json", config({ a: { command: "srv" } }), "plain"],
]) {
  test(`a named file ${file} is recognised as ${dialect} and read alone`, () => {
    const { find, root } = workspace({ [file]: content, ".mcp.json": config({ other: { url: URL } }) });
    assert.deepEqual(
      byName(find({ configPath: join(root, file) }), (server) => server.dialect),
      { a: dialect },
    );
  });
}

test("a named file must exist", () => {
  const { find, root } = workspace();
  assert.throws(() => find({ configPath: join(root, "absent.json") }), { code: "setup", message: /absent\.json/ });
});

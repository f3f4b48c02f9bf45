import assert from "node:assert/strict";
import { test } from "node:test";
import { permitsTool } from "../../../src/dev/config/find.ts";
import { workspace } from "./workspace.js";

const TOOLS = ["read", "read_all", "write"];

function permitted(files) {
  const [server] = workspace(files).find().servers;
  return TOOLS.filter((tool) => permitsTool(server, tool));
}

test("deny beats allow, and an entry's lists are exact names", () => {
  const entry = { command: "srv", includeTools: ["read(path)", "write", "read*"], excludeTools: ["write"] };
  assert.deepEqual(permitted({ ".gemini/settings.json": { mcpServers: { fs: entry } } }), ["read"]);
});

test("an empty allow list permits nothing", () => {
  assert.deepEqual(permitted({ ".codex/config.toml": '[mcp_servers.fs]\ncommand = "srv"\nenabled_tools = []' }), []);
});

for (const [tools, expected] of [
  [{ fs_write: false, other_read: false, read: false }, ["read", "read_all"]],
  [{ "fs_read*": false }, ["write"]],
  [{ "f*": false }, []],
  [{ "*_read": false, "fs_wr?te": false }, ["read_all"]],
  [{ "fs_*": false, fs_read: true }, ["read"]],
]) {
  test(`opencode's tools ${JSON.stringify(tools)}`, () => {
    assert.deepEqual(permitted({ "opencode.json": { mcp: { fs: { command: ["srv"] } }, tools } }), expected);
  });
}

for (const [deny, expected] of [
  [
    ["mcp__my_fs__write", "Bash(rm:*)", "mcp__my__read"],
    ["read", "read_all"],
  ],
  [["mcp__my_fs"], []],
  [["mcp__my_fs__read*"], ["write"]],
]) {
  test(`Claude Code's deny rules ${deny}`, () => {
    const files = { ".mcp.json": { "my.fs": { command: "srv" } }, ".claude/settings.json": { permissions: { deny } } };
    assert.deepEqual(permitted(files), expected);
  });
}

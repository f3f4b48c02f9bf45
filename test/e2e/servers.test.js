import assert from "node:assert/strict";
import { test } from "node:test";
import { URL, workspace } from "../dev/config/workspace.js";
import { commandFor, run } from "../support/executables.js";

const FILES = {
  ".mcp.json": {
    mcpServers: {
      local: { command: "srv", args: ["--api-key", "hunter1"], env: { MODE: "hunter2" }, timeout: 5000 },
      remote: { url: URL, headers: { Authorization: "Bearer ${DOCS_TOKEN}" }, disabledTools: ["drop"] },
    },
  },
  "~/.codex/config.toml": '[mcp_servers.mine]\ncommand = "srv"\nenabled = false',
};

function servers(files, flags, env = { DOCS_TOKEN: "hunter3" }) {
  const { root, home } = workspace(files);
  const options = { cwd: root, env: { PATH: process.env.PATH, HOME: home, ...env } };
  return run([...commandFor("tmcp-dev"), "servers", ...flags], options);
}

for (const format of ["text", "json"]) {
  test(`${format} output says where servers are defined, and masks secrets`, async () => {
    const { code, stdout, stderr } = await servers(FILES, ["--format", format, "--debug"]);
    assert.equal(code, 0);
    assert.doesNotMatch(stdout + stderr, /hunter/);
    for (const text of [".mcp.json", "***", "Bearer ${DOCS_TOKEN}"]) assert.ok(stdout.includes(text), text);
    assert.match(stderr, /~\/\.codex\/config\.toml.*--user/);
  });
}

test("--reveal prints the values that servers get", async () => {
  const { stdout } = await servers(FILES, ["--user", "--reveal", "--format", "json"]);
  const local = { command: "srv", args: ["--api-key", "hunter1"], env: { MODE: "hunter2" }, timeoutMs: 5000 };
  assert.deepEqual(JSON.parse(stdout).servers, {
    local: { transport: "stdio", ...local },
    remote: { transport: "auto", url: URL, headers: { Authorization: "Bearer hunter3" }, denyTools: ["drop"] },
    mine: { transport: "stdio", command: "srv", enabled: false },
  });
});

test("--server may be repeated, and an unknown name is bad usage", async () => {
  const { stdout } = await servers(FILES, ["--user", "--server", "mine", "--server=local", "--format", "json"]);
  assert.deepEqual(Object.keys(JSON.parse(stdout).servers), ["local", "mine"]);
  assert.equal((await servers(FILES, ["--server", "absent"])).code, 2);
});

test("--configpath reads one file, relative to the working directory", async () => {
  const { stdout } = await servers(FILES, ["--configpath", "../.codex/config.toml"]);
  assert.equal(stdout, "mine (stdio, off) from ~/.codex/config.toml\n  command  srv\n");
});

test("an unset variable is a warning, and a failure with --reveal", async () => {
  const [masked, revealed] = await Promise.all([servers(FILES, [], {}), servers(FILES, ["--reveal"], {})]);
  assert.deepEqual([masked.code, revealed.code], [0, 3]);
  for (const { stderr } of [masked, revealed]) assert.match(stderr, /needs the variable DOCS_TOKEN/);
});

test("an unanswered input is named as the file writes it", async () => {
  const files = { ".vscode/mcp.json": { servers: { a: { url: URL, headers: { K: "${input:my-key}" } } } } };
  const { code, stderr } = await servers(files, ["--reveal"]);
  assert.equal(code, 3);
  assert.match(stderr, /TMCP_INPUT_MY_KEY stands for \$\{input:my-key\}/);
  assert.match((await servers(files, ["--reveal"], { TMCP_INPUT_MY_KEY: "answer" })).stdout, /K: answer/);
});

test("an invalid entry fails the command, and the others are still shown", async () => {
  const { code, stdout, stderr } = await servers({ "mcp.json": { mcpServers: { bad: {}, good: { url: URL } } } }, []);
  assert.equal(code, 3);
  assert.match(stdout, /^good /);
  assert.match(stderr, /"bad" in mcp\.json is invalid/);
});

test("a long value keeps to the line budget in both formats", async () => {
  const files = { "mcp.json": { a: { command: "srv", args: ["word ".repeat(2000)] } } };
  for (const format of ["text", "json"]) {
    const { stdout } = await servers(files, ["--format", format]);
    assert.ok(stdout.length > 10_000 && stdout.split("\n").every((line) => line.length <= 1550));
  }
});

import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { createProject, fails, ok, rawHttp, rawStdio, withRawServer } from "../support/project.js";
import { has } from "../support/tools.js";

test("doctor passes a healthy project, and gives the fix for each finding", async () => {
  const remote = await rawHttp({ key: "right-key" });
  const servers = {
    drifting: rawStdio({ optionsFile: "options.json" }).config,
    edited: rawStdio().config,
    remote: { url: remote.url, headers: { Authorization: "Bearer ${TOKEN}" } },
    gone: { ...rawStdio().config, env: { API_KEY: "sk-0123456789" } },
    unset: { ...rawStdio().config, env: { A: "${NEEDED}" } },
  };
  const project = createProject({ servers });
  try {
    const env = { TOKEN: "right-key", NEEDED: "1" };
    ok(await project.dev(["init"], { env }));
    assert.match(ok(await project.dev(["doctor"], { env })), /is in order/);

    project.write({
      "options.json": { tools: [{ name: "other" }] },
      ".mcp.json": { mcpServers: { ...servers, edited: { command: "x" }, added: servers.edited } },
    });
    project.editManifest(({ mcpServers }) => Object.assign(mcpServers.gone, { command: "no-such-program" }));
    chmodSync(`${project.root}/terminal-mcp/secrets.json`, 0o644);
    const { code, stdout } = await project.dev(["doctor"], { env: { TOKEN: "wrong-key" } });
    assert.notEqual(code, 0);
    for (const finding of [
      /"added" is in the config but not/,
      /config of "edited" has changed: command/,
      /chmod 600/,
      /removed {2}drifting__about/,
      /no-such-program was not found/,
      /refused the credentials/,
      /variable NEEDED/,
    ]) {
      assert.match(stdout, finding);
    }
    assert.equal(stdout.match(/✘/g).length, stdout.match(/Fix: /g).length);
  } finally {
    await remote.stop();
  }
});

test("doctor says why a server is not in the manifest, also when there is no manifest", async () => {
  const project = createProject({ servers: { s: { ...rawStdio().config, env: { A: "${NEEDED}" } } } });
  assert.match((await project.dev(["doctor"])).stdout, /There is no terminal-mcp[\s\S]*variable NEEDED/);
  project.write({ ".mcp.json": "{" });
  assert.match((await project.dev(["doctor"])).stdout, /\.mcp\.json is not valid JSON/);
});

test("a secret in a mistaken place, or given to direct, is in no message", async () => {
  const key = "x7Kq2mZ9vB4nR8tY1wLp";
  const project = createProject({
    servers: {
      a: { command: `API_TOKEN=${key} srv` },
      b: { url: "http://127.0.0.1:1", headers: { [`Authorization: Bearer ${key}`]: "" } },
      c: { command: `srv --token ${key}`, args: ["-v"] },
    },
  });
  const complains = ["sh", "-c", 'echo "bad $2 $3" >&2', "sh", "--token", key, `postgres://me:${key}x@db/x`];
  for (const [args, expected] of [
    [["init"], /Move that variable to "env"[\s\S]*"NAME": "value"[\s\S]*not found/],
    [["direct", "list", "--", ...complains], /bad \$\{TMCP_DIRECT_TOKEN\}/],
    [["direct", `http://127.0.0.1:1/${key}/mcp`, "list"], /could not be reached/],
  ]) {
    const { stdout, stderr } = await project.dev([...args.slice(0, 1), "--debug", ...args.slice(1)]);
    assert.match(stdout + stderr, expected);
    assert.ok(!(stdout + stderr).includes(key), stderr);
  }
});

test("init loses no value that was put in the secrets file by hand", async () => {
  const env = { API_KEY: "${MY_KEY:-changeme}", OTHER_KEY: "YOUR_KEY_HERE", REGION: "eu" };
  const project = createProject({ servers: { s: { ...rawStdio().config, env } } });
  project.write({ "terminal-mcp/secrets.json": { MY_KEY: "mine", TMCP_S_OTHER_KEY: "typed" } });
  const { stdout, stderr } = await project.dev(["init"]);
  assert.match(stdout + stderr, /MY_KEY keeps its value/);
  assert.match(stdout + stderr, /keeps the old one as TMCP_S_OTHER_KEY\.previous/);
  assert.match(stdout, /no commit of them: TMCP_S_REGION\./);
  assert.deepEqual(JSON.parse(readFileSync(`${project.root}/terminal-mcp/secrets.json`, "utf8")), {
    MY_KEY: "mine",
    TMCP_S_OTHER_KEY: "YOUR_KEY_HERE",
    "TMCP_S_OTHER_KEY.previous": "typed",
    TMCP_S_REGION: "eu",
  });
});

test("direct lists and calls a URL or a command, with no config", async () => {
  const remote = await rawHttp({ key: "right-key" });
  const project = createProject({ env: { TOKEN: "right-key" } });
  try {
    const headers = ["--headers", '{"Authorization":"Bearer ${TOKEN}"}'];
    assert.match(ok(await project.dev(["direct", remote.url, "list", ...headers])), /^wire\(\)\necho\(\)/);
    assert.equal(
      ok(await project.dev(["direct", remote.url, "call", "echo", "a=1", "--format", "data", ...headers])),
      '{"a":1}\n',
    );
    fails(await project.dev(["direct", remote.url, "list"]), 4, /401/);
    const { command, args } = rawStdio().config;
    assert.equal(ok(await project.dev(["direct", "call", "count", "--format", "text", "--", command, ...args])), "1\n");
    fails(await project.dev(["direct", "call", "cuont", "--", command, ...args]), 2, /Did you mean count/);
    fails(await project.dev(["direct", remote.url]), 2, /list\|call/);
  } finally {
    await remote.stop();
  }
});

test("instructions replace their own block and leave the rest of the file alone", () =>
  withRawServer("stdio", {}, async (project) => {
    const printed = ok(await project.dev(["instructions"]));
    for (const taught of [
      "tmcp list",
      "tmcp call",
      "| jq",
      "$chunks",
      "--batch",
      "--input",
      "`s` (17 tools): about, ask",
    ])
      assert.ok(printed.includes(taught), taught);
    const head = "\uFEFF# Ours\r\n$& costs $1";
    project.write({ "AGENTS.md": head });
    ok(await project.dev(["instructions", "--write", "AGENTS.md"]));
    project.write({ "AGENTS.md": `${project.read("AGENTS.md")}tail` });
    ok(await project.dev(["disable", "s__about"]));
    ok(await project.dev(["instructions", "--write", "AGENTS.md"]));
    const block = ok(await project.dev(["instructions"])).replaceAll("\n", "\r\n");
    assert.deepEqual([project.read("AGENTS.md"), block.includes("about")], [`${head}\r\n\r\n${block}tail`, false]);

    project.write({ "CLAUDE.md": `${printed.split("\n")[0]}\nmy notes\n` });
    fails(await project.dev(["instructions", "--write", "CLAUDE.md"]), 3, /not one begin and one end/);
    ok(await project.dev(["instructions", "--write", "skills/tmcp/SKILL.md"]));
    assert.match(project.read("skills/tmcp/SKILL.md"), /^---\nname: tmcp\ndescription: ".*"\n---\n\n<!-- tmcp:begin/);
  }));

const COMPLETE = {
  bash: (words) =>
    `eval "$(tmcp-dev completion bash)"; COMP_WORDS=(${words}); COMP_CWORD=$((\${#COMP_WORDS[@]}-1)); _tmcp; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: (words) => `tmcp-dev completion fish | source; complete -C '${words}'`,
  // compadd works only inside a completion widget, so this one prints what it is given that matches.
  zsh: (words) =>
    `compdef() {}; compadd() { print -l -- \${(M)@:#$words[CURRENT]*} }; eval "$(tmcp-dev completion zsh)"; words=(${words}); CURRENT=$#words; _tmcp`,
};

for (const [shell, script] of Object.entries(COMPLETE)) {
  test(`${shell} completes commands, aliases, parameters and flags`, { skip: !has(shell) && `no ${shell}` }, () => {
    const tools = ["read", "rest", "remove"].map((name) => ({
      name,
      inputSchema: { properties: { path: {}, "p$(id)": {} } },
    }));
    return withRawServer("stdio", { tools }, async (project) => {
      ok(await project.dev(["disable", "s__remove"]));
      for (const [words, expected] of [
        ["tmcp-dev in", "init instructions"],
        ["tmcp call s__re", "s__read s__rest"],
        ["tmcp-dev enable s__", "s__remove"],
        ["tmcp call s__read p", "path="],
        ["tmcp call s__read --format nd", "ndjson"],
      ]) {
        const output = ok(await project.sh(`${shell} -c "$SCRIPT"`, { env: { SCRIPT: script(words) } }));
        assert.equal(output.trim().split(/\s+/).join(" "), expected);
      }
    });
  });
}

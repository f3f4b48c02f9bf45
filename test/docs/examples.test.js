// docs/contributing.md describes the convention that these tests follow.
import assert from "node:assert/strict";
import { delimiter, dirname } from "node:path";
import { test } from "node:test";
import { KNOWN_CLIENT, startOAuthServer } from "../fixtures/oauth-server.js";
import { installedBin, REPOSITORY, run } from "../support/executables.js";
import { codexScratch } from "../support/mock-model.js";
import { BROWSER } from "../support/oauth.js";
import { createProject, ok, withRawServer } from "../support/project.js";
import { needs } from "../support/tools.js";
import { isShell, PAGES, patternOf, stepsOf } from "./manual.js";

const FILES = {
  ".mcp.json": `{
  "mcpServers": {
    "everything": { "command": "mcp-server-everything" },
    "fs": { "command": "mcp-server-filesystem", "args": ["."] }
  }
}
`,
  "notes.md": "# Notes\nShip on Friday.\n",
  "long.txt": `${Array.from({ length: 2000 }, (_, index) => index + 1).join(" ")}\n`,
  "issues.json": [{ title: "Fix login" }, { title: "Add search" }],
};

/** A user's project: connections are kept, and the reference servers, Codex and Deno are on the PATH. */
function userProject({ env, ...options } = {}) {
  const project = createProject({ ...options, env: { TMCP_KEEP_ALIVE: "", ...env } });
  project.env.PATH += delimiter + dirname(installedBin("codex"));
  return project;
}

let manifest;
async function exampleProject(env) {
  manifest ??= userProject({ files: FILES })
    .init()
    .then((project) => project.manifest());
  return userProject({ files: { ...FILES, "terminal-mcp/tools.json": await manifest }, env });
}

/** The pages that start from something other than the example project. */
const SETTINGS = {
  "README.md": () => ({ project: userProject() }),
  "docs/contributing.md": () => ({ project: userProject(), cwd: REPOSITORY }),
  async "docs/sandboxes.md"() {
    const { codexHome } = codexScratch({ url: "http://127.0.0.1:1/v1" });
    return { project: await exampleProject({ CODEX_HOME: codexHome }) };
  },
  async "docs/authentication.md"() {
    const server = await startOAuthServer();
    const client = { CLIENT_ID: KNOWN_CLIENT.id, CLIENT_SECRET: KNOWN_CLIENT.secret };
    const env = { BROWSER, ...client, ISSUER_URL: new URL(server.url).origin };
    return { project: userProject({ servers: { docs: { url: server.url } }, env }), server };
  },
};

async function runBlock({ place, language, body }, options) {
  const shell = (script) => run(["bash", "-e", "-o", "pipefail", "-c", `exec 2>&1\n${script}`], options);
  if (language === "sh") {
    const { code, stdout } = await shell(body);
    return assert.equal(code, 0, `${place} exited with ${code}:\n${stdout}`);
  }
  assert.ok(body.startsWith("$ "), `${place} does not start with a command`);
  const steps = stepsOf(body);
  for (const [index, { command, shown }] of steps.entries()) {
    if (command === "echo $?") continue;
    const { code, stdout } = await shell(command);
    const next = steps[index + 1];
    const report = `${place}: ${command} exited with ${code} and printed:\n${stdout}`;
    assert.match(stdout, patternOf(shown), report);
    assert.equal(code, next?.command === "echo $?" ? Number(next.shown) : 0, report);
  }
}

for (const { path, blocks } of PAGES) {
  const runnable = blocks.filter((block) => isShell(block) && !block.excuse);
  if (runnable.length === 0) continue;
  const tools = runnable.some(({ body }) => /\bjq\b/.test(body)) ? ["jq"] : [];
  test(`the examples in ${path} work`, needs("bash", ...tools), async () => {
    const { project, server, cwd = project.root } = (await SETTINGS[path]?.()) ?? { project: await exampleProject() };
    try {
      for (const block of runnable) await runBlock(block, { cwd, env: project.env });
    } finally {
      await project.dev(["stop"]);
      server?.stop();
    }
  });
}

test("a block that is not run says why, or is not shell", async () => {
  for (const { place, language, body, excuse } of PAGES.flatMap(({ blocks }) => blocks)) {
    if (language === "json") assert.doesNotThrow(() => JSON.parse(body), place);
    else if (!isShell({ language })) {
      assert.ok(["text", "nginx", "toml"].includes(language), `${place} needs a known language, such as sh or console`);
      assert.doesNotMatch(body, /^(?:\$ |tmcp(?:-dev)? [a-z]|npm )/m, `${place} holds commands`);
    } else if (excuse) {
      const commands = language === "sh" ? [body] : stepsOf(body).map(({ command }) => command);
      ok(await run(["sh", "-n"], { input: commands.join("\n") }));
    }
  }
});

test("the jq recipes in tmcp's help work", needs("jq"), () =>
  withRawServer("stdio", {}, async (project) => {
    const long = 'a "long" line, 日本語 '.repeat(500);
    const issues = JSON.stringify([{ title: "one" }, { title: "two" }]);
    const cases = {
      "--format data | jq '.[].title'": [[issues, '"one"\n"two"\n']],
      "| jq -j '.content[].text | .. | strings'": [
        ["short", "short"],
        [long, long],
      ],
    };
    for (const args of [["--help"], ["call", "--help"]]) {
      const recipes = ok(await project.tmcp(args)).match(/(?:--format \w+ )?\| jq .*/g);
      assert.deepEqual(recipes, Object.keys(cases));
    }
    for (const [recipe, samples] of Object.entries(cases)) {
      for (const [text, expected] of samples) {
        const input = JSON.stringify({ result: JSON.stringify({ content: [{ type: "text", text }] }) });
        assert.equal(ok(await project.sh(`tmcp call s__raw - ${recipe}`, { input })), expected);
      }
    }
  }),
);

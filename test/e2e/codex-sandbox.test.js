import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { before, test } from "node:test";
import { commandFor, run } from "../support/executables.js";
import { codexScratch, commandOutputs, REAL_CODEX, say, shell, startMockModel } from "../support/mock-model.js";
import { createProject, events, fails, ok } from "../support/project.js";
import { REFERENCE } from "../support/reference.js";

const LARGE = "line of 日本語 text\n".repeat(100_000);
let project;

before(async () => {
  // With the default keep-alive, which the sandbox must do without.
  project = createProject({ servers: REFERENCE, files: { "large.txt": LARGE }, env: { TMCP_KEEP_ALIVE: "" } });
  await project.init();
});

async function inSandbox(script, ...flags) {
  const { codexHome } = codexScratch({ url: "http://127.0.0.1:1/v1" });
  const env = { ...project.env, CODEX_HOME: codexHome };
  const result = await run([REAL_CODEX, "sandbox", ...flags, "--", "sh", "-c", script], { cwd: project.root, env });
  return { ...result, stderr: result.stderr.replace(/^WARNING: proceeding.*\n/m, "") };
}

test("stdio servers work where nothing can be written and no socket opened, with no noise", async () => {
  const result = await inSandbox(`
    if touch written 2>/dev/null; then exit 9; fi
    tmcp list | grep -c '^filesystem__'
    tmcp call everything__echo message=hi --format text
    tmcp call filesystem__read_text_file path=large.txt | jq -j '.content[].text | .. | strings' | cmp - large.txt`);
  assert.deepEqual([result.code, result.stdout, result.stderr], [0, "14\nEcho: hi\n", ""]);
  assert.ok(!existsSync(`${project.root}/written`));
});

test("a batch keeps a server's state there, and takes large arguments", async () => {
  const toggle = '{"tool":"everything__toggle-simulated-logging"}';
  const large = `jq -Rsc '{tool:"everything__echo",args:{message:.}}' large.txt`;
  const all = events(ok(await inSandbox(`{ echo '${toggle}'; echo '${toggle}'; ${large}; } | tmcp call --batch`)));
  const textOf = (id) => all.flatMap((event) => (event.id === id && event.type === "text" ? event.text : [])).join("");
  assert.match(textOf(2), /^Stopped/);
  assert.equal(textOf(3), `Echo: ${LARGE}`);
});

test("what cannot be saved there is printed, with the reason", async () => {
  const { stdout, stderr } = await inSandbox("tmcp call everything__get-tiny-image --format text --max-bytes 300");
  assert.match(stdout, /"\$chunks":\[\n"iVBOR/);
  assert.match(stderr, /no file can be written/);
});

test("an HTTP server's failure says that the sandbox forbids the network", async () => {
  project.editManifest(({ mcpServers, mcpTools }) => {
    mcpServers.web = { url: "http://127.0.0.1:1/mcp" };
    mcpTools.web__x = { enabled: true, server: "web", name: "x" };
  });
  fails(await inSandbox("tmcp call web__x"), 5, /sandbox forbids network access/);
});

test("with network access a call works and leaves no keeper to die with its command", async () => {
  const flags = ["-c", 'sandbox_mode="workspace-write"', "-c", "sandbox_workspace_write.network_access=true"];
  const { stdout, stderr } = await inSandbox(
    "XDG_RUNTIME_DIR= tmcp call everything__echo message=hi --format text --debug",
    ...flags,
  );
  assert.equal(stdout, "Echo: hi\n");
  assert.match(stderr, /ends background processes/);
});

test("real Codex runs list and call in its sandbox, and the model gets the answer", async () => {
  const inProject = (command) =>
    shell(`PATH=${project.env.PATH} ${command}`, { workdir: project.root, login: false, yield_time_ms: 30_000 });
  const model = await startMockModel(
    inProject("tmcp list sum"),
    inProject("tmcp call everything__get-structured-content location=Chicago --format data | jq -r .conditions"),
    say("done"),
  );
  try {
    const { env, workspace } = codexScratch(model);
    ok(
      await run([REAL_CODEX, "exec", "--sandbox", "read-only", "go"], {
        cwd: workspace,
        env: { ...project.env, ...env },
      }),
    );
    const [listed, called] = commandOutputs(model.requests.at(-1));
    assert.match(listed, /everything__get-sum\(a: number, b: number\)/);
    assert.match(called, /Light rain \/ drizzle\n/);
  } finally {
    await model.close();
  }
});

test("tmcp calls Codex through tmcp-codex", async () => {
  const model = await startMockModel(say("forty-two"));
  try {
    const { env, workspace } = codexScratch(model);
    const [command, ...args] = commandFor("tmcp-codex");
    const { DENO_DIR } = project.env;
    const codex = {
      command,
      args,
      env: { CODEX_CMD: REAL_CODEX, CODEX_HOME: env.CODEX_HOME, MOCK_API_KEY: "dummy", DENO_DIR },
    };
    const caller = await createProject({ servers: { codex } }).init();
    assert.match(
      await caller.text("codex__codex", { prompt: "?", cd: workspace }),
      /^forty-two\n+\[codex\] thread_id=/,
    );
  } finally {
    await model.close();
  }
});

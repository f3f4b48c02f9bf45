import assert from "node:assert/strict";
import { test } from "node:test";
import { buildArgv, dropPinned } from "../../src/codex/argv.ts";
import { parseCall } from "../../src/codex/parameters.ts";
import { readSettings } from "../../src/codex/settings.ts";
import { listTools } from "../../src/codex/tools.ts";

const thread_id = "01a2d724-ff07-7233-ac54-9adab5764ec7";

function commandLine(serverArgs, tool, args) {
  const settings = readSettings(serverArgs, {}, "/srv");
  return buildArgv(dropPinned(parseCall(tool, { prompt: "p", ...args }), settings).kept, settings).join(" ");
}

test("each parameter becomes its flag, after the server's", () => {
  const args = {
    cd: "d",
    model: "m",
    config: ["a=1", "b=2"],
    sandbox: "read-only",
    add_dir: ["x", "y"],
    profile: "p",
    output_schema: "s.json",
    ephemeral: true,
    skip_git_repo_check: true,
    images: ["i.png"],
    extra_args: ["--oss"],
  };
  assert.equal(
    commandLine(["-c", "a=0", "--add-dir", "w"], "codex", args),
    "codex exec -c a=0 --add-dir w -C d -m m -c a=1 -c b=2 --sandbox read-only --add-dir x --add-dir y -p p " +
      "--output-schema s.json --ephemeral --skip-git-repo-check --image=i.png --oss --json -",
  );
});

test("null, empty and false parameters add nothing", () => {
  assert.equal(commandLine([], "codex", { cd: "", model: null, ephemeral: false, config: [] }), "codex exec --json -");
});

test("a new thread drops what the server sets, and a reply keeps it after resume", () => {
  const server = ["-ma", "--ephemeral"];
  const args = { model: "b", ephemeral: true };
  assert.equal(commandLine(server, "codex", args), "codex exec -ma --ephemeral --json -");
  assert.equal(
    commandLine(server, "codex-reply", { thread_id, ...args }),
    `codex exec -ma --ephemeral resume ${thread_id} -m b --ephemeral --json -`,
  );
});

test("a reply that may write gets the server's directory and roots in place of the thread's", () => {
  const beforeResume = (...server) => commandLine(server, "codex-reply", { thread_id }).split(" resume")[0];
  const roots = "sandbox_workspace_write.writable_roots";
  assert.equal(beforeResume("-sworkspace-write"), `codex exec -sworkspace-write -C /srv -c ${roots}=[]`);
  const own = ["-sworkspace-write", "-Cx", `-c${roots}=["/y"]`];
  assert.equal(beforeResume(...own), `codex exec ${own.join(" ")}`);
  assert.equal(beforeResume("-sread-only"), "codex exec -sread-only");
});

test("bad arguments are refused by name", () => {
  for (const [tool, args, expected] of [
    ["codex", { cwd: "." }, /unknown parameter `cwd`; use `cd`\./],
    ["codex-reply", { threadId: thread_id }, /unknown parameter `threadId`; use `thread_id`\./],
    ["codex-reply", { thread_id, cwd: "." }, /`cd`, which only the other tool takes/],
    ["codex-reply", { thread_id, sandbox: "read-only" }, /unknown parameter `sandbox`; codex-reply takes thread_id/],
    ["codex", { constructor: 1 }, /unknown parameter `constructor`; codex takes/],
    ["codex-reply", {}, /`thread_id`: is required/],
    ["codex-reply", { thread_id: "--last" }, /`thread_id`: names no thread/],
    ["codex", { prompt: "" }, /`prompt`: is required/],
    ["codex", { sandbox: "none" }, /`sandbox`.*read-only/],
    ["codex", { config: { model: "x" } }, /`config`.*expected array/],
    ["codex", { config: ["model"] }, /`config.0`: must have the form key=value/],
    ["codex", { ephemeral: "false" }, /`ephemeral`.*expected boolean/],
    ["codex", { env: { A: 1 } }, /`env.A`/],
    ["codex", { env: { "A=B": "c" } }, /`env.A=B`/],
    ["codex", { extra_args: ["a\0"] }, /NUL/],
    ...[29, 3601, 30.5].map((timeout_seconds) => ["codex", { timeout_seconds }, /`timeout_seconds`/]),
    ...["cd", "model", "profile", "output_schema"].map((name) => ["codex", { [name]: "--oss" }, RegExp(`\`${name}\``)]),
    ...["config", "add_dir", "images"].map((name) => ["codex", { [name]: ["--a=b"] }, /must not start with "-"/]),
    ["toString", {}, /unknown tool/],
  ]) {
    assert.throws(() => parseCall(tool, { prompt: "p", ...args }), expected);
  }
});

test("the environment sets the command, the default timeout and the read-only hint", () => {
  const env = {
    CODEX_CMD: "/a b/codex",
    CODEX_CLI_MCP_SLIM_TIMEOUT: "7200",
    CODEX_CLI_MCP_SLIM_READ_ONLY_HINT: "TRUE",
  };
  const settings = readSettings([], env, "/srv");
  assert.equal(buildArgv({ prompt: "p" }, settings)[0], "/a b/codex");
  for (const tool of listTools(settings)) {
    assert.match(tool.inputSchema.properties.timeout_seconds.description, /Default: 7200\.$/);
    assert.deepEqual(tool.annotations, { readOnlyHint: true });
  }
  for (const tool of listTools(readSettings([], {}, "/srv"))) {
    assert.match(tool.inputSchema.properties.timeout_seconds.description, /seconds\. Default: 1800\.$/);
    assert.equal(tool.annotations, undefined);
  }
});

test("a bad setting is refused by name", () => {
  for (const [name, value] of [
    ["TIMEOUT", "0"],
    ["TIMEOUT", "1e9"],
    ["LOG_LEVEL", "loud"],
    ["READ_ONLY_HINT", "yes"],
  ]) {
    assert.throws(() => readSettings([], { [`CODEX_CLI_MCP_SLIM_${name}`]: value }, "/srv"), RegExp(`${name} must be`));
  }
});

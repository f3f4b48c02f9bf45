import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { confine } from "../../src/codex/boundary.ts";
import { readSettings } from "../../src/codex/settings.ts";
import { scratch } from "../support/scratch.js";

const folders = [
  "work/sub/deep",
  "work/.git/hooks",
  "work/.codex",
  "work/own/.codex",
  "work/own/deep",
  "work-2",
  "shared",
];
const root = scratch(Object.fromEntries(folders.map((folder) => [`${folder}/file`, ""])));
const work = join(root, "work");
mkdirSync(join(work, "sub/.codex"));
symlinkSync(join(root, "work-2"), join(work, "out"));
symlinkSync(join(work, "sub"), join(work, "in"));

const WRITE = ["-s", "workspace-write"];
const READ = ["-s", "read-only"];
const boundaryOf = (serverArgs) => readSettings(serverArgs, {}, work).boundary;
const check = (serverArgs, call) => confine({ prompt: "p", ...call }, boundaryOf(serverArgs));
const refuses = (serverArgs, call) => assert.throws(() => check(serverArgs, call), /could widen/, JSON.stringify(call));

test("each way of setting a sandbox makes a boundary", () => {
  for (const [serverArgs, mode] of [
    [["--sandbox=read-only", "-c", "sandbox_mode=danger-full-access"], "read-only"],
    [["-c", "sandbox_mode=danger-full-access", "-c", ' sandbox_mode = "workspace-write"'], "workspace-write"],
    [["--approve-for-me"], "workspace-write"],
    [["-c", "default_permissions=mine"], "default_permissions"],
    [["-s", "danger-full-access"], undefined],
    [["-m", "gpt"], undefined],
  ]) {
    assert.equal(boundaryOf(serverArgs)?.mode, mode);
  }
});

test("only listed flags, keys and variables pass", () => {
  const allowed = {
    config: ["model_reasoning_effort=high"],
    extra_args: ["--color", "never", "-cmodel_verbosity=low", "--ephemeral"],
    env: { TZ: "UTC" },
  };
  for (const server of [READ, WRITE]) {
    assert.deepEqual(check(server, allowed), { prompt: "p", ...allowed, cd: undefined, add_dir: undefined });
    refuses(server, { profile: "wide" });
    for (const key of ["sandbox_mode", "sandbox_workspace_write.network_access", "mcp_servers.a.command", "model.a"]) {
      refuses(server, { config: [`${key}=x`] });
      refuses(server, { extra_args: [`--config=${key}=x`] });
    }
    for (const name of ["PATH", "CODEX_HOME", "TMPDIR", "NODE_OPTIONS"]) refuses(server, { env: { [name]: "x" } });
    for (const words of ["--yolo", "-o out", "-C..", "--add-dir ..", "resume", "--", "--color --yolo", "--future"]) {
      refuses(server, { extra_args: words.split(" ") });
    }
  }
});

test("a widening flag is refused wherever it stands among allowed words", () => {
  const words = fc.array(fc.constantFrom("-m", "-i", "-c", "--color", "--ephemeral", "model=x", "--model=", "--"));
  const widening = fc.constantFrom("--yolo", "--trust", "-sdanger-full-access", "-csandbox_mode=x", "-pwide");
  fc.assert(
    fc.property(words, widening, words, (before, word, after) =>
      refuses(READ, { extra_args: [...before, word, ...after] }),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("a sandbox set through -c can be narrowed by a call, and not widened", () => {
  assert.equal(check(["-c", "sandbox_mode=workspace-write"], { sandbox: "read-only" }).sandbox, "read-only");
  refuses(["-c", "sandbox_mode=workspace-write"], { sandbox: "danger-full-access" });
  refuses(["-c", "sandbox_mode=read-only"], { sandbox: "workspace-write" });
  for (const call of [{ sandbox: "read-only" }, { cd: ".." }, { add_dir: ["sub"] }, { thread_id: "any" }]) {
    refuses(["-c", "default_permissions=mine"], call);
  }
});

test("workspace-write keeps directories inside its own, and passes on their real paths", () => {
  const { cd, add_dir } = check(WRITE, { cd: "in", add_dir: ["deep", work] });
  assert.deepEqual([cd, ...add_dir], [join(work, "sub"), join(work, "sub/deep"), work]);
  assert.equal(check(WRITE, { cd: "." }).cd, work);
  for (const path of ["..", "../work-2", root, "out", "absent", ".git/hooks"]) {
    refuses(WRITE, { cd: path });
    refuses(WRITE, { add_dir: [path] });
  }
  refuses([...WRITE, "-C", "sub"], { cd: work });
});

test("a directory with Codex settings of its own is no place to work", () => {
  for (const cd of ["own", "own/deep"]) refuses(WRITE, { cd });
});

test("the server's --add-dir counts as inside, and cd cannot move it", () => {
  const shared = join(root, "shared");
  assert.equal(check([...WRITE, "--add-dir", shared], { cd: shared }).cd, shared);
  assert.deepEqual(check([...WRITE, "--add-dir=../shared"], { add_dir: [shared] }).add_dir, [shared]);
  refuses([...WRITE, "-C", "sub", "--add-dir=out", `--add-dir=${work}`], { cd: work });
});

test("read-only allows any cd and no add_dir", () => {
  assert.equal(check(READ, { cd: root }).cd, root);
  refuses(READ, { add_dir: ["sub"] });
});

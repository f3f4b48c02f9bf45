import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { before, test } from "node:test";
import { createProject, events, fails, ok } from "../support/project.js";
import { everythingOverHttp, REFERENCE } from "../support/reference.js";

const LARGE = `${'plain words, "quotes", \\ 日本語 😀 \u2028 \x01\r\n'.repeat(30_000)}${"QUJD".repeat(200_000)}`;
let project;

before(async () => {
  project = await createProject({ servers: REFERENCE, files: { "large.txt": LARGE, "short.txt": "short" } }).init();
});

test("a 2 MB file comes through jq byte for byte, in both formats", async () => {
  assert.ok(Buffer.byteLength(LARGE) > 2_000_000);
  const rebuild = `jq -n 'reduce inputs as $e (null; if $e.type=="value" then setpath($e.path; $e.value)
    elif $e.type=="text" then setpath($e.path; getpath($e.path) + $e.text) else . end)'`;
  for (const file of ["large.txt", "short.txt"]) {
    const call = `tmcp call filesystem__read_text_file path=${file}`;
    ok(await project.sh(`${call} | jq -j '.content[].text | .. | strings' | cmp - ${file}`));
    ok(await project.sh(`${call} --format ndjson | ${rebuild} | jq -j '.structuredContent.content' | cmp - ${file}`));
    ok(await project.sh(`${call} --format text --max-line 0 | cmp - ${file}`));
  }
});

test("a payload that is sent twice is printed once, with no remark", async () => {
  for (const format of ["text", "data"]) {
    const result = await project.call("filesystem__read_text_file", { path: "short.txt" }, ["--format", format]);
    assert.deepEqual([result.stdout, result.stderr], [format === "text" ? "short\n" : '{"content":"short"}\n', ""]);
  }
});

test("the list takes at most 130 bytes a tool, and a search finds the right one first", async () => {
  const list = ok(await project.tmcp(["list"]));
  const lines = list.trimEnd().split("\n");
  assert.ok(lines.length >= 36 && Buffer.byteLength(list) / lines.length <= 130);
  for (const [words, alias] of [
    ["add two numbers", "everything__get-sum"],
    ["rename a file", "filesystem__move_file"],
    ["make directory", "filesystem__create_directory"],
    ["memory delete relation", "memory__delete_relations"],
    ["chicago", "everything__get-structured-content"],
    ["weather", "everything__get-structured-content"],
    ["everything__getsum", "everything__get-sum"],
    ["enviroment", "everything__get-env"],
  ]) {
    assert.equal(ok(await project.tmcp(["list", ...words.split(" ")])).split("(")[0], alias);
  }
  assert.match(ok(await project.tmcp(["list", "everything"])), /The server's instructions:\n# Everything Server/);
  assert.match(
    ok(await project.tmcp(["list", "filesystem__edit_file"])),
    /\n {4}oldText \(string, required\): Text to search/,
  );
  assert.match(
    ok(await project.tmcp(["list", "memory__read_graph"])),
    /--format data:\n {2}entities: \{name, entityType, observations: \[\]\}\[\], relations: /,
  );
});

test("an image is saved to a private file under a name of ours", async () => {
  const [, path] = (await project.text("everything__get-tiny-image")).match(/ to (\S+\/\d+\.png)\n/);
  assert.equal(readFileSync(path).toString("latin1", 1, 4), "PNG");
  assert.equal(statSync(path).mode & 0o777, 0o600);
});

test("nested pairs reach the tool", async () => {
  const pairs = ["entities[0].name=007", "entities[0].entityType=agent", "entities[0].observations=drives"];
  ok(await project.tmcp(["call", "memory__create_entities", ...pairs]));
  assert.equal(
    ok(await project.sh("tmcp call memory__read_graph --format data | jq -c '.entities[0].name'")),
    '"007"\n',
  );
});

test("resources and prompts start disabled, and are then called like tools", async () => {
  fails(await project.call("everything__list_resources"), 3, /disabled/);
  ok(await project.dev(["enable", "everything__*_resource*", "everything__prompt_*"]));
  const { resources } = JSON.parse(ok(await project.call("everything__list_resources", {}, ["--format", "data"])));
  assert.match(await project.text("everything__read_resource", { uri: resources[0].uri }), /^# Everything Server/);
  assert.match(
    await project.text("everything__prompt_args-prompt", { city: "Oslo" }),
    /^\[user\]\nWhat's weather in Oslo/,
  );
});

test("a tool that runs as a task gives its result", async () => {
  const all = events(
    ok(await project.call("everything__simulate-research-query", { topic: "tides" }, ["--format", "ndjson"])),
  );
  assert.ok(all.filter(({ type }) => type === "progress").length > 1);
  assert.match(all.map(({ text }) => text ?? "").join(""), /Research Report: tides/);
});

test("roots never widen the folders that a server was given, and serve one that was given none", async () => {
  const [script] = REFERENCE.filesystem.args;
  const servers = { narrow: { command: "node", args: [script, "docs"] }, bare: { command: "node", args: [script] } };
  const other = await createProject({ servers, files: { "docs/a": "" } }).init();
  const lines = ["narrow", "narrow", "narrow", "bare"].map((name) => `{"tool":"${name}__list_allowed_directories"}\n`);
  const texts = events(ok(await other.tmcp(["call", "--batch"], { input: lines.join("") }))).flatMap(
    ({ text }) => text ?? [],
  );
  assert.deepEqual(
    texts.map((text) => text.split("\n")[1]),
    [...Array(3).fill(`${other.root}/docs`), other.root],
  );
});

for (const [mode, transport] of [
  ["streamableHttp", "http"],
  ["sse", "sse"],
]) {
  test(`server-everything works over ${transport}, with progress and questions`, async () => {
    const server = await everythingOverHttp(mode);
    try {
      const remote = await createProject({ servers: { e: { url: server.url } } }).init();
      assert.equal(remote.manifest().mcpServers.e.transport, transport);
      assert.equal(await remote.text("e__get-sum", { a: 2, b: 3 }), "The sum of 2 and 3 is 5.");
      const slow = await remote.call("e__trigger-long-running-operation", { duration: 0.2, steps: 2 }, [
        "--format",
        "ndjson",
      ]);
      assert.deepEqual(events(ok(slow))[0], { type: "progress", progress: 1, total: 2 });
      fails(await remote.call("e__trigger-elicitation-request"), 7, /name \(string, required\)/);
      assert.match(
        ok(await remote.call("e__trigger-elicitation-request", {}, ["--input", '{"name":"Ada"}'])),
        /Name: Ada/,
      );
    } finally {
      await server.stop();
    }
  });
}

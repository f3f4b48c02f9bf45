import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { before, test } from "node:test";
import { until } from "../support/executables.js";
import { createProject, events, fails, ok, rawStdio } from "../support/project.js";

const server = rawStdio();
const text = (value) => ({ type: "text", text: value });
let project;

before(async () => {
  project = await createProject({ servers: { s: server.config } }).init();
});

const show = (result, ...flags) => project.call("s__raw", { result: JSON.stringify(result) }, flags);

test("data is the structured content, else the first JSON in a text, else the text", async () => {
  for (const [result, expected] of [
    [{ content: [text('{ "a": 1 }')], structuredContent: { a: 1 } }, '{"a":1}'],
    [
      { content: [text('{"a":1}'), text('{"a":2}')], structuredContent: { result: [{ a: 1 }, { a: 2 }] } },
      '{"result":[{"a":1},{"a":2}]}',
    ],
    [{ content: [text('\n[{"id": 7960607143101464576}]')], structuredContent: null }, '[{"id":7960607143101464576}]'],
    [{ content: [text("5 apples"), text("and pears")] }, '"5 apples\\nand pears"'],
  ]) {
    const { stdout, stderr } = await show(result, "--format", "data");
    assert.deepEqual([stdout, stderr], [`${expected}\n`, ""]);
  }
});

test("no format loses a warning, a link or structured content", async () => {
  const link = { type: "resource_link", uri: "file:///a", name: "a" };
  for (const format of ["json", "ndjson", "data", "text"]) {
    const { stdout, stderr } = await show(
      { content: [text('{"a":1}'), text("WARNING: partial"), link] },
      "--format",
      format,
    );
    assert.match(
      format === "data" ? stderr : stdout,
      /WARNING: partial[\s\S]*file:\/\/\/a|file:\/\/\/a[\s\S]*WARNING: partial/,
    );
  }
  assert.match(
    (await show({ content: [text("hi")], structuredContent: { more: 1 } }, "--format", "text")).stderr,
    /also has structured content/,
  );
  assert.equal(ok(await show({ content: [], structuredContent: { a: 1 } }, "--format", "text")), '{"a":1}\n');
});

test("a blob is saved under a name of ours, whatever the server calls it", async () => {
  const resource = { uri: "file:///../../evil.sh", mimeType: "../../evil.sh", blob: "aGVsbG8=" };
  const [, path] = ok(await show({ content: [{ type: "resource", resource }] }, "--format", "text")).match(
    / to (\S+)\n/,
  );
  assert.match(path, /\/tmcp-\w+\/1\.bin$/);
  assert.equal(readFileSync(path, "utf8"), "hello");
});

test("--max-bytes saves the whole result and prints a valid preview", async () => {
  const words = '語 "quoted"\n'.repeat(2000);
  const result = { content: [text(words)] };
  const previews = { json: JSON.parse, data: JSON.parse, ndjson: (out) => events(out)[0].value };
  for (const [format, whole] of [
    ["json", result],
    ["ndjson", result],
    ["data", words],
    ["text", words],
  ]) {
    const output = ok(await show(result, "--format", format, "--max-bytes", "700"));
    assert.ok(Buffer.byteLength(output) <= 700 && output.includes("quoted"), output);
    const { file, bytes } =
      previews[format]?.(output) ?? output.match(/All (?<bytes>\d+) bytes are in (?<file>\S+)/).groups;
    const saved = readFileSync(file, "utf8");
    assert.deepEqual(format === "text" ? saved : JSON.parse(saved), whole);
    assert.deepEqual([statSync(file).size, statSync(file).mode & 0o777], [Number(bytes), 0o600]);
  }
  assert.equal(ok(await show({ content: [] }, "--max-bytes", "700")), '{"content":[]}\n');
});

test("a terminal gets indented JSON, colour unless NO_COLOR, a progress line, and no raw control character", {
  skip: process.platform !== "linux",
}, async () => {
  const onTerminal = async (command, env) =>
    ok(await project.sh(`script -qec "${command}" /dev/null`, { env: { TERM: "xterm", ...env } }));
  project.write({ "args.json": { result: JSON.stringify({ content: [text("a\x1b[2Jb\x9bc\rd")] }) } });
  assert.match(await onTerminal("tmcp call s__raw @args.json"), /^\{\r\n {2}"content".*"a\\u001b\[2Jb\\u009bc\\rd"/s);
  assert.equal(await onTerminal("tmcp call s__raw @args.json --format text"), "a\\u001b[2Jb\\u009bc\\u000dd\r\n");
  assert.ok((await onTerminal("tmcp list")).includes("\x1b[1ms__about"));
  assert.ok(!(await onTerminal("tmcp list", { NO_COLOR: "1" })).includes("\x1b"));
  assert.match(await onTerminal("tmcp call s__slow steps=2 message=halfway"), /s__slow \d+ s 2\/2 halfway/);
  assert.equal((await project.call("s__slow")).stderr, "");
});

test("a batch runs in order on one server, goes on after failures, and exits with the first", async () => {
  const started = server.pids().length;
  const lines = [
    '\uFEFF{"id":7960607143101464576,"tool":"s__count"}\r',
    "",
    '{"tool":"s__fail"}',
    "not json",
    '{"id":"x","tool":"s__count","arguments":{}}',
    '{"id":"y","tool":"s__nope"}',
    `{"id":"${"long".repeat(99)}","tool":"s__count"}`,
    '{"id":"z","tool":"s__count","args":{"n":1}}',
  ];
  const result = await project.tmcp(["call", "--batch"], { input: lines.join("\n") });
  fails(result, 1, /id 4: Line 4 of the batch is not JSON/);
  assert.match(result.stdout, /^\{"id":7960607143101464576,"type":"value"/);
  const all = events(result.stdout);
  const endings = all
    .filter(({ type }) => type === "end" || type === "error")
    .map(({ id, isError, code }) => [id, code ?? isError]);
  assert.deepEqual(endings.slice(1), [
    [3, true],
    [4, "usage"],
    ["x", "usage"],
    ["y", "usage"],
    [7, "usage"],
    ["z", false],
  ]);
  assert.deepEqual([all.findLast(({ type }) => type === "text").text, server.pids().length], ["2", started + 1]);
});

test("a batch answers each line as it arrives, and --jobs lets a quick call overtake", async () => {
  const batch = project.start("tmcp", ["call", "--batch", "--jobs", "2"], { keepStdin: true });
  batch.child.stdin.write('{"id":"slow","tool":"s__hang"}\n{"id":"quick","tool":"s__count"}\n');
  await until(() => batch.stdout.includes('{"id":"quick","type":"end"'));
  batch.child.kill("SIGINT");
  const { code, stdout } = await batch.done;
  assert.deepEqual([code, events(stdout).at(-1).id, events(stdout).at(-1).code], [130, "slow", "interrupted"]);
});

test("large results of concurrent calls never mix", async () => {
  const input = Array.from({ length: 6 }, () => '{"tool":"s__big","args":{"bytes":600000}}\n').join("");
  const sizes = {};
  for (const { id, text } of events(ok(await project.tmcp(["call", "--batch", "--jobs", "6"], { input }))))
    sizes[id] = (sizes[id] ?? 0) + (text?.length ?? 0);
  assert.deepEqual(Object.values(sizes), Array(6).fill(600_000));
});

test("--max-bytes also bounds what goes to stderr and an error event, and loses neither", async () => {
  const result = { content: [text("{}"), text("warning ".repeat(5000))] };
  const { stdout, stderr } = await show(result, "--format", "data", "--max-bytes", "500");
  assert.ok(stdout === "{}\n" && stderr.length < 500);
  assert.deepEqual(JSON.parse(readFileSync(stderr.match(/result is in (\S+)/)[1], "utf8")), result);
  const rejected = await project.call("s__reject", { message: "why ".repeat(300) }, [
    "--format",
    "ndjson",
    "--max-bytes",
    "200",
  ]);
  assert.ok(
    rejected.stdout.length <= 200 && events(rejected.stdout)[0].code === "tool_error" && rejected.stderr.length > 1200,
  );
});

test("a content that is one block or a bare string is printed too", async () => {
  for (const content of ["hello", ["hello"], text("hello")]) {
    assert.equal(ok(await show({ content }, "--format", "text")), "hello\n");
    assert.equal(ok(await show({ content }, "--format", "data")), '"hello"\n');
  }
});

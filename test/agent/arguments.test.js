import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { pairsToJson } from "../../src/agent/arguments/pairs.ts";
import { readArguments } from "../../src/agent/arguments/read.ts";
import { checkArguments } from "../../src/schema/check.ts";
import { Shape } from "../../src/schema/shape.ts";
import { check, strings } from "../support/arbitraries.js";
import { scratch } from "../support/scratch.js";

const parameters = {
  type: "object",
  $defs: {
    user: { type: "object", properties: { name: { type: "string" }, age: { type: "integer" } }, required: ["name"] },
  },
  properties: {
    zip: { type: "string" },
    id: { type: "integer", minimum: 1 },
    ratio: { type: "number" },
    on: { type: "boolean" },
    note: { anyOf: [{ type: "string" }, { type: "null" }] },
    either: { type: ["string", "number"] },
    tags: { type: "array", items: { type: "string" } },
    ids: { type: "array", items: { type: "integer" } },
    user: { $ref: "#/$defs/user" },
    users: { type: "array", items: { $ref: "#/$defs/user" } },
    labels: { type: "object", additionalProperties: { type: "string" } },
    sort: { enum: ["name", "size", "10"] },
    "a.b": { type: "string" },
    when: { type: "string", format: "date-time" },
    maybe: { type: "string", nullable: true },
    password: { type: "integer" },
    free: {},
  },
  additionalProperties: false,
};
const tool = { alias: "s__t", parameters, example_terminal_command: "tmcp call s__t '{}'" };
const pairs = (...words) => pairsToJson(words, Shape.of(parameters));

for (const [words, expected] of [
  [["zip=02134", "id=7960607143101464576"], '{"zip":"02134","id":7960607143101464576}'],
  [["zip=true", "on=True", "ratio=-.50", "id=007"], '{"zip":"true","on":true,"ratio":-0.50,"id":7}'],
  [["zip=", "note=null", "either=02134", "sort=10"], '{"zip":"","note":null,"either":"02134","sort":"10"}'],
  [['zip={"a":1}', "either=5", "free=[1]", "note=a=b"], '{"zip":"{\\"a\\":1}","either":5,"free":[1],"note":"a=b"}'],
  [["tags=a,b", "tags=1", "ids=1,2", "ids=3"], '{"tags":["a,b","1"],"ids":[1,2,3]}'],
  [['tags=["a", "b"]', "ids[]=4"], '{"tags":["a","b"],"ids":[4]}'],
  [["user.name=007", "user[age]=7", "labels.x=1"], '{"user":{"name":"007","age":7},"labels":{"x":"1"}}'],
  [["users[0].name=a", "users.0.age=1", 'users={"name":"b"}'], '{"users":[{"name":"a","age":1},{"name":"b"}]}'],
  [["a.b=1", "__proto__.x=1", 'either:="5"'], '{"a.b":"1","__proto__":{"x":1},"either":"5"}'],
]) {
  test(`pairs: ${words.join(" ")}`, () => assert.equal(pairs(...words), expected));
}

test("any text given for a string arrives as that string", () =>
  check(
    fc.property(strings, (text) =>
      assert.deepEqual(JSON.parse(pairs(`zip=${text}`, `user.name=${text}`)), { zip: text, user: { name: text } }),
    ),
  ));

test("a pair that would overwrite another, or leave a hole, is refused", () => {
  assert.throws(() => pairs("zip=1", "zip=2"), /zip is given twice/);
  assert.throws(() => pairs("user.name=a", "user={}"), /given twice/);
  assert.throws(() => pairs("ids[5]=1"), /next position of that array is 0/);
});

for (const [args, expected] of [
  [{ id: "seven" }, /"id" must be integer, not "seven"/],
  [{ id: 0 }, /"id" must be at least 1/],
  [{ sort: "nmae" }, /"sort" must be one of "name", "size", "10", not "nmae" \(did you mean "name"\?\)/],
  [{ ration: 1 }, /"ration" is unknown \(did you mean "ratio"\?\)/],
  [{ users: [{ nam: "a" }] }, /"users\[0\].name" \(string\) is required \(you wrote "nam"; did you mean "name"\?\)/],
  [{ note: 5 }, /: "note" must be string, not 5\. Nothing ran/],
  [{ password: "hunter2" }, /"password" must be integer, not string/],
]) {
  test(`mistake: ${JSON.stringify(args)}`, () =>
    assert.rejects(checkArguments(JSON.stringify(args), tool), ({ code, message }) => {
      assert.match(message, expected);
      assert.match(message, /\nExample: tmcp call s__t/);
      return code === "usage" && message.length < 250;
    }));
}

test("a format, an OpenAPI null and a schema that cannot be checked block nothing", async () => {
  assert.equal(await checkArguments('{"when":"tomorrow","maybe":null}', tool), undefined);
  for (const a of [
    { $ref: "#/$defs/nowhere" },
    { $ref: "https://example.com/s" },
    { pattern: "(?P<x>" },
    { $ref: "#/properties/a" },
    { type: "text" },
    { required: true, type: "string" },
  ]) {
    assert.equal(
      await checkArguments('{"a":"x"}', { alias: "t", parameters: { properties: { a } } }),
      undefined,
      JSON.stringify(a),
    );
  }
});

test("a misspelt optional key stops the call, unless the schema invites other keys", async () => {
  const properties = { limit: {}, dryRun: {}, head: {}, b: {} };
  const open = { alias: "t", parameters: { properties } };
  for (const [key, meant] of [
    ["dry_run", "dryRun"],
    ["haed", "head"],
    ["lemit", "limit"],
  ]) {
    await assert.rejects(checkArguments(`{"${key}":1}`, open), new RegExp(`did you mean "${meant}".*Nothing ran`));
  }
  assert.match(await checkArguments('{"limits":1}', open), /"limits" \(did you mean "limit"\?\). It is sent/);
  assert.equal(await checkArguments('{"other":1}', open), undefined);
  assert.equal(
    await checkArguments('{"dry_run":1}', { alias: "t", parameters: { properties, additionalProperties: true } }),
    undefined,
  );
});

test("key@=FILE is a file's text, and key=@FILE is ambiguous only if there is such a file", () => {
  const path = `${scratch({ "a.txt": "one\n語" })}/a.txt`;
  assert.deepEqual(JSON.parse(pairs(`zip@=${path}`, "note=@ada")), { zip: "one\n語", note: "@ada" });
  assert.throws(() => pairs(`zip=@${path}`), /zip@=/);
  assert.throws(() => pairs("zip@=nowhere"), /no such file/);
});

for (const [words, expected] of [
  [["{zip:1}"], /shell seems to have removed its double quotes/],
  [["zip:1", "id:2"], /shell seems to have removed its double quotes/],
  [['{"zip":', '"1"}'], /split the JSON into 2 words/],
  [["{'zip':'1'}"], /double quotes inside/],
  [["{“zip”:1}"], /curly quotes/],
  [[`'{"zip":"1"}'`], /quoted twice/],
  [["zip=two", "words"], /'key=two words'/],
  [["[1]"], /not a JSON object/],
  [["@nowhere.json"], /no such file/],
]) {
  test(`hint: ${words.join(" ")}`, () =>
    assert.rejects(readArguments(words, tool, new AbortController().signal), expected));
}

test("a bound that a boolean makes exclusive is read as OpenAPI means it", async () => {
  const bounded = {
    alias: "t",
    parameters: {
      properties: { n: { type: "number", minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false } },
    },
  };
  for (const n of [1, 5]) assert.equal(await checkArguments(`{"n":${n}}`, bounded), undefined);
  await assert.rejects(checkArguments('{"n":0}', bounded), /"n" must be more than 0/);
});

test("of alternatives, a message asks for one and not for all", async () => {
  const form = (kind, field) => ({
    type: "object",
    properties: { kind: { const: kind }, [field]: { type: "number" } },
    required: ["kind", field],
  });
  const acts = { type: "array", items: { anyOf: [form("click", "x"), form("wait", "ms"), { type: "null" }] } };
  const either = { properties: { id: {}, name: {} }, oneOf: [{ required: ["id"] }, { required: ["name"] }] };
  for (const [parameters, args, expected] of [
    [either, {}, 'either "id" (any) is required, or "name" (any) is required'],
    [either, { id: 1, name: 2 }, "the object fits more than one of its forms"],
    [
      { properties: { acts } },
      { acts: [{ kind: "click" }, { kind: "wait" }] },
      '"acts[0].x" (number) is required; "acts[1].ms" (number) is required',
    ],
    [
      { properties: { acts } },
      { acts: [{ kind: "zoom" }] },
      '"acts[0].kind" must be one of "click", "wait", not "zoom"',
    ],
  ]) {
    await assert.rejects(checkArguments(JSON.stringify(args), { alias: "t", parameters }), {
      message: `Bad arguments for t: ${expected}. Nothing ran.`,
    });
  }
});

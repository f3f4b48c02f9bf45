import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { assignAliases, originKey } from "../../../src/dev/manifest/aliases.ts";
import { exampleArguments } from "../../../src/dev/manifest/example.ts";
import { check } from "../../support/arbitraries.js";

const requiring = (value, more) => ({ type: "object", properties: { value }, required: ["value"], ...more });
const throughShell = (word) => JSON.parse(execFileSync("sh", ["-c", `printf %s ${word}`]));

const SCHEMAS = [
  { type: "string", minLength: 20 },
  { type: "string", maxLength: 2 },
  { type: "string", pattern: "^[A-Z]{3}-\\d+$" },
  { type: "string", pattern: "^[a-f0-9]+$", minLength: 40, maxLength: 40 },
  { type: "string", pattern: "^[^/]+/[^/]+$" },
  { type: "string", pattern: "^(?!-)[a-z-]+$" },
  ...["date-time", "email", "uri", "uuid", "ipv4", "date"].map((format) => ({ type: "string", format })),
  { type: "integer", exclusiveMinimum: 10, multipleOf: 5 },
  { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.5 },
  { type: "integer", maximum: -3 },
  { type: "string", default: 5 },
  { enum: ["it's $(touch x) `a`\n\\"] },
  { const: null },
  { type: ["null", "boolean"] },
  { type: "array", items: { type: "integer", minimum: 4 }, minItems: 3, uniqueItems: true },
  { type: "array", items: { enum: ["a", "b"] }, minItems: 2, uniqueItems: true },
  { type: "array", prefixItems: [{ type: "number" }, { type: "boolean" }], items: false },
  { type: "array", maxItems: 0 },
  { type: "object", minProperties: 1, additionalProperties: { type: "number" } },
  { oneOf: [requiring({ const: 1 }), requiring({ const: 2 })] },
  { anyOf: [{ type: "null" }, { type: "string", minLength: 9 }] },
  { allOf: [{ type: "integer" }, { minimum: 7 }] },
  { $ref: "#/$defs/tree" },
];
const $defs = { tree: requiring({ type: "array", items: { $ref: "#/$defs/tree" } }) };
const WHOLE = [
  {
    type: "object",
    properties: { a: { type: "integer" }, b: { type: "string" } },
    anyOf: [{ required: ["a"] }, { required: ["b"] }],
  },
  {
    type: "object",
    properties: { a: { const: 1 }, b: { type: "integer" } },
    required: ["a"],
    dependentRequired: { a: ["b"] },
  },
  { type: "object", properties: { "'; exit 9; '": { type: "string" } }, required: ["'; exit 9; '"] },
];

for (const schema of [...SCHEMAS.map((value) => requiring(value, { $defs })), ...WHOLE]) {
  test(`the example passes ${JSON.stringify(schema.properties)}`, () => {
    const word = exampleArguments(schema);
    assert.equal(exampleArguments(structuredClone(schema)), word);
    assert.deepEqual(new Validator(structuredClone(schema)).validate(throughShell(word)).errors, [], word);
  });
}

test("a plain string shows its own name", () => {
  assert.equal(
    exampleArguments({ properties: { query: { type: "string" }, n: {} }, required: ["query"] }),
    `'{"query":"<query>"}'`,
  );
});

const names = fc
  .array(fc.constantFrom("a", "b", "_", "__", "/", " ", "'", "-", "é", "語", "$("), { maxLength: 4 })
  .map((parts) => parts.join(""));
const origins = fc.uniqueArray(fc.record({ server: names, name: names }), { selector: originKey, maxLength: 30 });

test("aliases are safe and unique, and a tool keeps its own when others arrive", () =>
  check(
    fc.property(origins, fc.nat(), (tools, split) => {
      const earlier = assignAliases(tools.slice(split % (tools.length + 1)), new Map(), []);
      const all = assignAliases(tools, earlier, []);
      assert.equal(new Set(all.values()).size, tools.length);
      for (const alias of all.values()) assert.match(alias, /^\w[\w.-]*$/);
      for (const [key, alias] of earlier) assert.equal(all.get(key), alias);
    }),
  ));

test("the tool whose name spells an alias gets it", () => {
  const tools = [
    { server: "s", name: "get/user" },
    { server: "s", name: "get_user" },
  ];
  assert.equal(assignAliases(tools, new Map(), []).get(originKey(tools[1])), "s__get_user");
});

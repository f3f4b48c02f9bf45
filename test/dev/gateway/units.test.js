import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { hostNameOf, isLoopback } from "../../../src/dev/gateway/access.ts";
import { auditLine } from "../../../src/dev/gateway/audit.ts";
import { asToolResult } from "../../../src/dev/gateway/content.ts";
import { disclose } from "../../../src/dev/gateway/disclosure.ts";
import { Failure } from "../../../src/failure.ts";
import { NO_BUDGET } from "../../../src/output/budget.ts";

test("an audit line is one JSON object within any budget", () => {
  const text = fc.string({ unit: "binary", maxLength: 700, size: "max" });
  const property = fc.property(text, text, fc.integer({ min: 200, max: 2000 }), (alias, value, budget) => {
    const entry = { alias, outcome: "input_required", args: JSON.stringify({ value }) };
    const line = auditLine(entry, new Date(0), 86_400_000.26, budget);
    assert.ok(Buffer.byteLength(line) <= budget && !/[\n\r]/.test(line));
    const parsed = JSON.parse(line);
    assert.ok(alias.startsWith(parsed.alias.replace(/…$/, "")));
    if (parsed.arguments) assert.deepEqual(parsed.arguments, { value });
    else assert.ok(entry.args.startsWith(parsed.arguments_start.replace(/…$/, "")));
  });
  fc.assert(property, { numRuns: 500 });
});

test("with no budget, an audit line holds all the arguments with their digits", () => {
  const args = `{"n":12345678901234567891,"text":"${"x".repeat(5000)}"}`;
  assert.ok(auditLine({ alias: "a", outcome: "ok", args }, new Date(0), 1, NO_BUDGET).endsWith(`"arguments":${args}}`));
});

test("resources, prompts and lists become a tool's content", () => {
  const converted = (result) => JSON.parse(asToolResult(Buffer.from(JSON.stringify(result))));
  const resource = { uri: "a://b", blob: "AA==" };
  assert.deepEqual(converted({ contents: [resource] }), { content: [{ type: "resource", resource }] });
  const block = (text) => ({ type: "text", text });
  const messages = [
    { role: "user", content: block("é?") },
    { role: "assistant", content: block("yes") },
  ];
  assert.deepEqual(converted({ messages }), { content: ["é?", "[assistant]", "yes"].map(block) });
  const list = { resources: [{ uri: "a://é" }], nextCursor: "2" };
  assert.deepEqual(converted(list), { content: [block(JSON.stringify(list))], structuredContent: list });
  assert.deepEqual(converted({ content: [] }), { content: [] });
});

test("a message that quotes a foreign error goes only to the operator, and the class is kept", () => {
  for (const [code, state] of [
    ["unreachable", /was not sent/],
    ["internal", /may have run/],
  ]) {
    const log = [];
    const failure = new Failure(code, "It failed: /srv/private", { cause: new Error("/srv/private") });
    const { message, data } = disclose(failure, "call a", { warn: (line) => log.push(line) });
    assert.doesNotMatch(message, /private/);
    assert.match(message, state);
    assert.deepEqual(data, { "tmcp/failure": code });
    assert.match(log.join(), /\/srv\/private/);
  }
});

test("a host is read without its port, and a name that only looks like loopback is not", () => {
  const authorities = ["[::1]:80", "Tools.Example.com.:443", "localhost@example.com", "a/b", ""];
  assert.deepEqual(authorities.map(hostNameOf), ["::1", "tools.example.com", undefined, undefined, undefined]);
  assert.deepEqual(["127.0.0.2", "::1", "127.example.com", "0.0.0.0", "::"].map(isLoopback), [
    true,
    true,
    false,
    false,
    false,
  ]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { readLines } from "../../src/codex/lines.ts";
import { emptyTurn, MAX_DIAGNOSTIC_LENGTH, MAX_ERRORS, recordLine } from "../../src/codex/turn.ts";

const SEED = { seed: 1 };
const message = (text) => ({ type: "item.completed", item: { type: "agent_message", text } });

function turnOf(lines) {
  const turn = emptyTurn();
  for (const line of lines)
    recordLine(turn, { text: typeof line === "string" ? line : JSON.stringify(line), isCut: false });
  return turn;
}

test("lines do not depend on where chunks end, and long ones are cut", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit: fc.constantFrom(..."ab é\n") })), fc.nat(12), async (chunks, limit) => {
      const whole = chunks.join("").split("\n");
      if (whole.at(-1) === "") whole.pop();
      const lines = [];
      for await (const line of readLines(chunks, limit)) lines.push(line);
      assert.deepEqual(
        lines,
        whole.map((text) => ({ text: text.slice(0, limit), isCut: text.length > limit })),
      );
    }),
    SEED,
  ));

test("unknown and misshapen events cannot hide the final message", () => {
  const type = fc.constantFrom("thread.started", "item.started", "item.completed", "turn.failed", "error", "new.kind");
  const field = fc.oneof(fc.jsonValue(), fc.record({ type: fc.jsonValue(), command: fc.jsonValue() }));
  const misshapen = fc.record({ type, item: field, error: field, message: field, thread_id: field });
  const noise = fc.array(fc.oneof(fc.string(), fc.json(), misshapen));
  fc.assert(
    fc.property(noise, fc.string(), noise, (before, text, after) => {
      const turn = turnOf([message("earlier"), ...before, message(text), ...after]);
      assert.equal(turn.message, text);
      assert.ok(turn.errors.every((error) => typeof error === "string" && error !== ""));
    }),
    SEED,
  );
});

test("only the latest errors and stray output are kept", () => {
  const lines = Array.from({ length: 100 }, (_, index) => `${index} ${"x".repeat(20_000)} ${index}`);
  const turn = turnOf(lines.flatMap((line) => [line, { type: "error", message: line }]));
  assert.deepEqual(
    turn.errors.map((error) => error.length),
    Array(MAX_ERRORS).fill(MAX_DIAGNOSTIC_LENGTH),
  );
  assert.match(turn.errors.at(-1), /^99 x/);
  assert.equal(turn.otherOutput.length, MAX_DIAGNOSTIC_LENGTH);
  assert.match(turn.otherOutput, /x 99\n$/);
});

test("a failed turn stays failed", () => {
  assert.equal(turnOf([{ type: "turn.failed" }, { type: "turn.completed" }]).status, "failed");
});

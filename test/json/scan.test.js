import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { JsonSyntaxError, JsonTooDeepError, scanJson } from "../../src/json/scan.ts";
import { compact, decodeWhole } from "../../src/json/strings.ts";
import { check, jsonTexts, strings } from "../support/arbitraries.js";
import { parseExactly } from "../support/decode.js";

function accepts(parse) {
  try {
    parse();
    return true;
  } catch (error) {
    assert.ok(error instanceof SyntaxError || error instanceof JsonSyntaxError, error);
    return false;
  }
}

const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...'{}[]",:\\ \n\t\x00\x1f-+.eE01tfnu/x', "")), {
  maxLength: 3,
});

test("the scanner accepts exactly what JSON.parse does", () =>
  check(
    fc.property(jsonTexts, edits, (valid, changes) => {
      const text = changes.reduce(
        (old, [at, next]) => old.slice(0, at % (old.length + 1)) + next + old.slice((at % (old.length + 1)) + (at & 1)),
        valid,
      );
      const bytes = Buffer.from(text);
      assert.equal(
        accepts(() => scanJson(bytes)),
        accepts(() => JSON.parse(bytes.toString())),
      );
    }),
    2000,
  ));

test("a bad byte is found at any place and alignment in a long string", () => {
  for (let shift = 0; shift < 4; shift++) {
    for (let at = 1; at < 200; at++) {
      for (const bad of ["\n", "\x1f", '"', "\\x"]) {
        const bytes = Buffer.from(
          `${" ".repeat(shift)}"${"é".repeat(at)}${"a".repeat(at % 5)}${bad}${"b".repeat(90)}"`,
        ).subarray(shift);
        assert.throws(() => scanJson(bytes), JsonSyntaxError);
      }
    }
  }
});

test("escapes beside each other are read as JSON.parse reads them, at any alignment of a long string", () =>
  check(
    fc.property(fc.nat(7), fc.array(fc.constantFrom(...'\\\\\\nnn"]om\x1fé'), { maxLength: 12 }), (shift, tail) => {
      const text = `"${"a".repeat(64 + shift)}${tail.join("")}"`;
      assert.equal(
        accepts(() => scanJson(Buffer.from(text))),
        accepts(() => JSON.parse(text)),
      );
    }),
    5000,
  ));

test("compacting and decoding keep the value", () =>
  check(
    fc.property(jsonTexts, strings, (text, string) => {
      assert.deepEqual(parseExactly(compact(Buffer.from(text)).toString()), parseExactly(text));
      const literal = Buffer.from(JSON.stringify(string));
      assert.equal(decodeWhole(literal, { start: 0, end: literal.length }).toString(), string.toWellFormed());
    }),
  ));

test("1000 levels pass and 1001 do not", () => {
  const nested = (depth) => Buffer.from("[".repeat(depth) + "]".repeat(depth));
  assert.equal(scanJson(nested(1000)).bytes.length, 2000);
  assert.throws(() => scanJson(nested(1001)), JsonTooDeepError);
});

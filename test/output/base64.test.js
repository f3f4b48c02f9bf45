import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { decodeBase64, NotBase64Error } from "../../src/output/base64.ts";
import { check } from "../support/arbitraries.js";

const inPieces = (text, size) => (text.match(new RegExp(`.{1,${size}}`, "gs")) ?? []).map((part) => Buffer.from(part));
const decode = (text, size) => Buffer.concat([...decodeBase64(inPieces(text, size))]);

test("Base64 decodes to its bytes in either alphabet, however it is wrapped and cut", () =>
  check(
    fc.property(
      fc.uint8Array({ maxLength: 40 }),
      fc.constantFrom("base64", "base64url"),
      fc.constantFrom("", "\n", "\r\n"),
      fc.integer({ min: 1, max: 12 }),
      fc.integer({ min: 1, max: 12 }),
      (bytes, alphabet, lineEnd, width, size) => {
        const wrapped = inPieces(Buffer.from(bytes).toString(alphabet), width).join(lineEnd) + lineEnd;
        assert.deepEqual(decode(wrapped, size), Buffer.from(bytes));
      },
    ),
    2000,
  ));

test("text that would be decoded only in part is refused, wherever it is cut", () => {
  for (const text of [
    "QQ==QUJD",
    "QUI=QUJD",
    "QUJD!UJD",
    "QUJDR",
    "QUJDR==",
    "QQ===",
    "data:image/png;base64,QUJD",
    "QUJé",
  ]) {
    for (let size = 1; size <= text.length; size++) assert.throws(() => decode(text, size), NotBase64Error, text);
  }
});

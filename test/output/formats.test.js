import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { test } from "node:test";
import fc from "fast-check";
import { readEnvelopes } from "../../src/client/transport/envelope.ts";
import { scanJson } from "../../src/json/scan.ts";
import { NO_BUDGET } from "../../src/output/budget.ts";
import { formatJson } from "../../src/output/json.ts";
import { formatEvent, formatResultEvents } from "../../src/output/ndjson.ts";
import { renderText } from "../../src/output/text.ts";
import { collect } from "../../src/output/wrap.ts";
import { readWhole } from "../../src/streams/message-buffer.ts";
import { budgets, check, cut, cuts, resultTexts, strings } from "../support/arbitraries.js";
import { parseExactly, rebuild, unmark } from "../support/decode.js";

/** The result as the formats get it: inside a message that came in chunks. */
async function received(text, sizes) {
  const message = await readWhole(cut(Buffer.from(`{"jsonrpc":"2.0","result":${text},"id":1}`), sizes));
  return readEnvelopes(message)[0].reply().json;
}

function linesWithin(chunks, maxLine) {
  const bytes = collect(chunks);
  assert.ok(isUtf8(bytes), "a break fell inside a character");
  const text = bytes.toString();
  assert.ok(text.endsWith("\n"));
  for (const line of text.split("\n"))
    assert.ok(Buffer.byteLength(line) <= maxLine, `a line of ${Buffer.byteLength(line)}`);
  return text;
}

const json = (text, layout = {}) =>
  collect(formatJson(scanJson(Buffer.from(text)), { maxLine: 1550, ...layout })).toString();

test("json keeps the budget and decodes to its input", () =>
  check(
    fc.asyncProperty(resultTexts, cuts, budgets, fc.boolean(), async (text, sizes, maxLine, pretty) => {
      const output = linesWithin(formatJson(await received(text, sizes), { maxLine, pretty }), maxLine);
      assert.deepEqual(unmark(parseExactly(output)), parseExactly(text));
    }),
  ));

test("ndjson keeps the budget and rebuilds its input", () =>
  check(
    fc.asyncProperty(
      resultTexts,
      cuts,
      budgets,
      fc.constantFrom(undefined, "7", `"${"語".repeat(16)}"`),
      async (text, sizes, maxLine, id) => {
        const output = linesWithin(formatResultEvents(await received(text, sizes), false, { maxLine, id }), maxLine);
        assert.deepEqual(unmark(rebuild(output)), parseExactly(text));
        const all = output
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line));
        assert.deepEqual(all.at(-1), { ...(id && { id: JSON.parse(id) }), type: "end", isError: false });
        assert.ok(all.every((event) => JSON.stringify(event.id) === id));
      },
    ),
  ));

test("with no budget there is no marker", () =>
  check(
    fc.property(resultTexts, fc.boolean(), (text, pretty) => {
      assert.deepEqual(parseExactly(json(text, { maxLine: NO_BUDGET, pretty })), parseExactly(text));
      const events = collect(formatResultEvents(scanJson(Buffer.from(text)), false, { maxLine: NO_BUDGET }));
      assert.deepEqual(rebuild(events.toString()), parseExactly(text));
    }),
  ));

test("no chunk ends inside a surrogate pair, which jq would turn into two replacement characters", () =>
  check(
    fc.property(
      fc.nat(30),
      budgets,
      fc.constantFrom("\\ud83d\\ude00", "😀", "\\\\\\uD83D\\uDE00"),
      (offset, maxLine, unit) => {
        const { $chunks } = JSON.parse(json(`"${"x".repeat(offset)}${unit.repeat(600)}"`, { maxLine }));
        assert.ok($chunks.every((chunk) => chunk.isWellFormed()));
      },
    ),
  ));

test("a long message continues in further events", () =>
  check(
    fc.property(strings, budgets, (message, maxLine) => {
      const lines = linesWithin([formatEvent({ type: "log", level: "info" }, message, { maxLine })], maxLine);
      const all = lines
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
      assert.equal(all.map((event) => event.message).join(""), message);
      assert.deepEqual(
        all.map((event) => event.more),
        [...all.slice(1).map(() => true), undefined],
      );
    }),
  ));

test("text only gains line breaks, and none in a line that fits", () =>
  check(
    fc.property(strings, strings, budgets, (head, tail, maxLine) => {
      const text = `${head}${tail}.`.toWellFormed();
      const rendering = renderText(scanJson(Buffer.from(JSON.stringify({ content: [{ type: "text", text }] }))));
      assert.equal(collect(rendering.chunks({ maxLine: NO_BUDGET })).toString(), text);
      const wrapped = linesWithin(rendering.chunks({ maxLine }), maxLine);
      assert.equal(wrapped.replaceAll("\n", ""), text.replaceAll("\n", ""));
      if (text.split("\n").every((line) => Buffer.byteLength(line) <= maxLine)) assert.equal(wrapped, `${text}\n`);
    }),
  ));

test("output that spans many batches is whole", () => {
  const value = {
    content: [{ type: "text", text: '語 😀\n"'.repeat(200_000) }],
    rows: Array.from({ length: 60_000 }, (_, id) => ({ id })),
  };
  const scanned = scanJson(Buffer.from(JSON.stringify(value)));
  for (const maxLine of [1550, NO_BUDGET]) {
    const expected = parseExactly(JSON.stringify(value));
    assert.deepEqual(unmark(parseExactly(linesWithin(formatJson(scanned, { maxLine }), maxLine))), expected);
    assert.deepEqual(rebuild(linesWithin(formatResultEvents(scanned, false, { maxLine }), maxLine)), expected);
  }
  assert.equal(collect(renderText(scanned).chunks({ maxLine: NO_BUDGET })).toString(), value.content[0].text);
});

test("a string of 1400 bytes is never chunked, however deep and indented", () => {
  const text = `${'{"a":'.repeat(300)}"${"x".repeat(1398)}"${"}".repeat(300)}`;
  for (const pretty of [false, true]) assert.deepEqual(JSON.parse(json(text, { pretty })), JSON.parse(text));
});

test("chunks end after white space", () => {
  const { $chunks } = JSON.parse(json(JSON.stringify("some words and\na line ".repeat(500))));
  assert.ok($chunks.length > 5 && $chunks.every((chunk) => /\s$/.test(chunk)));
});

test("pretty output is indented as JSON.stringify does it, and packed output is one line", () => {
  const value = { a: [1, { b: [] }, {}], c: "d" };
  assert.equal(json(JSON.stringify(value), { pretty: true }), `${JSON.stringify(value, null, 2)}\n`);
  assert.equal(json(JSON.stringify(value, null, 4)), `${JSON.stringify(value)}\n`);
});

test("a long array comes one element a line, and a block's text always as text events", () => {
  const rows = Array.from({ length: 200 }, (_, id) => ({ id }));
  const result = scanJson(Buffer.from(JSON.stringify({ content: [{ text: "hi", type: "text" }], rows })));
  const lines = collect(formatResultEvents(result, false, { maxLine: 1550 }))
    .toString()
    .split("\n");
  assert.ok(lines.includes('{"type":"text","path":["content",0,"text"],"text":"hi"}'));
  assert.ok(lines.includes('{"type":"value","path":["rows",199],"value":{"id":199}}'));
});

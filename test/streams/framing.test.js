import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { readEnvelopes } from "../../src/client/transport/envelope.ts";
import { JsonSyntaxError } from "../../src/json/scan.ts";
import { readFrames, writeFrame } from "../../src/keeper/frames.ts";
import { EventStreamParser } from "../../src/streams/event-stream.ts";
import { readLines } from "../../src/streams/lines.ts";
import { check, cut, cuts, objectTexts, strings } from "../support/arbitraries.js";

const lines = strings.map((text) => text.toWellFormed().replace(/[\r\n]/g, ""));

test("lines are the same however the stream is cut", () =>
  check(
    fc.asyncProperty(fc.array(lines), cuts, async (sent, sizes) => {
      const groups = await Array.fromAsync(readLines(cut(Buffer.from([...sent, "last"].join("\n")), sizes)));
      assert.deepEqual(groups.flat().map(String), [...sent, "last"]);
    }),
  ));

const sseEvents = fc.record({
  name: fc.constantFrom(undefined, "message", "endpoint"),
  data: fc.array(lines, { minLength: 1, maxLength: 3 }),
  noise: fc.constantFrom(": keep-alive", "unknown-field: 1", "retry: 5", "id: 9", "datax: no"),
});

test("server-sent events survive any line ending, comment and cut, and an unfinished one is not delivered", () =>
  check(
    fc.property(
      fc.array(sseEvents),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.boolean(),
      cuts,
      (sent, end, hasMark, sizes) => {
        const fields = sent.flatMap(({ name, data, noise }) => [
          ...data.map((line) => `data: ${line}`),
          noise,
          ...(name ? [`event:${name}`] : []),
          "",
        ]);
        const stream = Buffer.from((hasMark ? "\uFEFF" : "") + [...fields, "data: unfinished", ""].join(end));
        const parser = new EventStreamParser();
        const got = cut(stream, sizes).flatMap((chunk) => parser.push(chunk));
        assert.deepEqual(
          got.map(({ name, data }) => [name, String(data)]),
          sent.map(({ name = "message", data }) => [name, data.join("\n")]),
        );
      },
    ),
  ));

test("a keeper's frames survive any cut, and one that is cut short is not delivered", () =>
  check(
    fc.asyncProperty(fc.array(fc.tuple(strings, fc.uint8Array({ maxLength: 300 }))), cuts, async (sent, sizes) => {
      const written = [];
      const socket = { write: async (bytes) => written.push(bytes) };
      for (const [message, body] of sent) await writeFrame(socket, { message }, Buffer.from(body));
      await writeFrame(socket, { message: "cut short" }, Buffer.from("abc"));
      const frames = await Array.fromAsync(readFrames(cut(Buffer.concat(written).subarray(0, -1), sizes)));
      assert.deepEqual(
        frames.map(({ header, body }) => [header.message, new Uint8Array(body)]),
        sent,
      );
    }),
  ));

test("an envelope gives its result's bytes and members, wherever the result stands", () =>
  check(
    fc.property(objectTexts, objectTexts, fc.boolean(), (result, other, inBatch) => {
      const message = `{"other":${other},"result":${result},"id":4,"more":${other}}`;
      const [envelope] = readEnvelopes(Buffer.from(inBatch ? ` [${message}]` : ` ${message}`));
      const { json, fields } = envelope.reply();
      assert.equal(String(json.bytes), result);
      assert.equal(envelope.parse("id"), 4);
      const members = [...fields].map(([key, { start, end }]) => [key, JSON.parse(json.bytes.subarray(start, end))]);
      assert.deepEqual(Object.fromEntries(members), JSON.parse(result));
    }),
  ));

test("arbitrary bytes are a syntax error or a message, and never anything else", () =>
  check(
    fc.property(
      objectTexts,
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }),
      cuts,
      (text, flips, sizes) => {
        const bytes = Buffer.from(`data: {"result":${text}}\n\n`);
        for (const [at, byte] of flips) bytes[at % bytes.length] = byte;
        const parser = new EventStreamParser();
        for (const { data } of cut(bytes, sizes).flatMap((chunk) => parser.push(chunk))) {
          let envelopes = [];
          try {
            envelopes = readEnvelopes(data);
          } catch (error) {
            assert.ok(error instanceof JsonSyntaxError, error);
          }
          for (const envelope of envelopes.filter((it) => it.has("result"))) {
            assert.deepEqual(JSON.parse(envelope.reply().json.bytes), JSON.parse(data).result);
          }
        }
      },
    ),
  ));

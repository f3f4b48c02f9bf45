import assert from "node:assert/strict";
import { test } from "node:test";
import { startProgress } from "../../src/codex/progress.ts";
import { until } from "../support/executables.js";

test("a quiet run sends heartbeats, and goes on after one fails", async () => {
  const [sent, logged] = [[], []];
  const send = async (update) => {
    if (update.progress === 1) throw new Error("pipe broke");
    sent.push(update);
  };
  const progress = startProgress(send, (_, text) => logged.push(text), 5);
  await until(() => sent.length >= 2).finally(progress.stop);
  assert.deepEqual(logged, ["could not send progress: pipe broke"]);
  assert.deepEqual([sent[0].progress, sent[1].progress], [2, 3]);
  assert.match(sent[0].message, /^codex running for \d+s$/);
});

test("reports are short single lines, and do not pile up for a client that has stopped reading", () => {
  const sent = [];
  const progress = startProgress((update) => new Promise(() => sent.push(update.message)), assert.fail);
  for (let count = 0; count < 1000; count++) progress.report(`a\n${"😀".repeat(500)}`);
  progress.stop();
  assert.deepEqual(sent, Array(8).fill(`a ${"😀".repeat(98)}…`));
});

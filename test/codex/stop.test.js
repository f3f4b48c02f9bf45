import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { descendantGroups } from "../../src/codex/stop.ts";

const table = (rows) => rows.map((row) => row.map((id) => String(id).padStart(7)).join(" ")).join("\n");

test("the groups of descendants are found in any order, and no others", () => {
  const family = [
    [20, 10, 20],
    [21, 20, 20],
    [30, 21, 30],
    [31, 30, 31],
    [22, 1, 20],
    [40, 22, 40],
  ];
  const others = [
    [1, 0, 1],
    [10, 1, 10],
    [50, 10, 50],
    [51, 50, 10],
  ];
  const rows = [...family, ...others];
  fc.assert(
    fc.property(fc.shuffledSubarray(rows, { minLength: rows.length }), (shuffled) => {
      assert.deepEqual(descendantGroups(20, table(shuffled)).sort(), [20, 30, 31, 40]);
    }),
    { seed: 1 },
  );
});

test("an unusable table leaves only the leader's group", () => {
  for (const text of [
    "",
    "ps: unknown option",
    table([
      [20, 10, 20],
      [21, 20, 0],
      [22, 20, 1],
    ]),
  ]) {
    assert.deepEqual(descendantGroups(20, text), [20]);
  }
});

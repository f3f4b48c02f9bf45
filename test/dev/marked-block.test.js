import assert from "node:assert/strict";
import { test } from "node:test";
import { BEGIN, END, withBlock } from "../../src/dev/marked-block.ts";

const block = (text) => [BEGIN, "```", text, "```", END].join("\n");

for (const fence of ["````", "~~~"]) {
  test(`marks inside a ${fence} fence are an example, and stay`, () => {
    const example = `${fence}md\n${block("my example")}\n${fence}\n`;
    const first = withBlock(example, block("one"), "AGENTS.md");
    assert.equal(withBlock(`${first}after\n`, block("two"), "AGENTS.md"), `${example}\n${block("two")}\nafter\n`);
  });
}

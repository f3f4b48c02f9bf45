import { Buffer } from "node:buffer";
import { slice } from "../json/navigate.ts";
import type { JsonText } from "../json/scan.ts";
import { type Block, partsOf } from "./blocks.ts";
import { NO_BUDGET } from "./budget.ts";
import { formatJson } from "./json.ts";
import { jsonIn, overlapOf } from "./overlap.ts";
import { printableJson } from "./printable.ts";
import type { Rendering } from "./result.ts";
import { BlockView } from "./text.ts";
import { collect } from "./wrap.ts";

/** The payload without its envelope. The blocks that it does not cover go to stderr. */
export function renderData(json: JsonText): Rendering {
  const { payload, others } = payloadOf(json);
  const view = new BlockView(json, others);
  const shown = collect(view.chunks({ maxLine: NO_BUDGET, pretty: false, forTerminal: false })).toString();
  return {
    extension: "json",
    notes: others.length === 0 ? [] : [...view.notes, `Also in the result:\n${shown}`],
    chunks: (layout) => formatJson(layout.forTerminal ? printableJson(payload) : payload, layout),
  };
}

function payloadOf(json: JsonText): { payload: JsonText; others: Block[] } {
  const { bytes } = json;
  const { blocks, structured } = partsOf(bytes);
  if (structured) {
    const { repeated } = overlapOf(bytes, blocks, structured);
    return {
      payload: { ...json, bytes: slice(bytes, structured) },
      others: blocks.filter((block) => !repeated.has(block)),
    };
  }
  for (const block of blocks) {
    const payload = block.text && jsonIn(bytes, block.text);
    if (payload) return { payload, others: blocks.filter((other) => other !== block) };
  }
  const literals = blocks.flatMap(({ text }) => (text ? [slice(bytes, text)] : []));
  return { payload: { bytes: joinLiterals(literals), longestKey: 0 }, others: blocks.filter(({ text }) => !text) };
}

/** One string literal of all the texts, a line apart. */
function joinLiterals(literals: Buffer[]): Buffer {
  if (literals.length === 1) return literals[0] as Buffer;
  const [quote, lineBreak] = [Buffer.from('"'), Buffer.from("\\n")];
  const contents = literals.flatMap((literal) => [lineBreak, literal.subarray(1, -1)]).slice(1);
  return Buffer.concat([quote, ...contents, quote]);
}

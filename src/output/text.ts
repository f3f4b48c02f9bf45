import { Buffer } from "node:buffer";
import { NEWLINE } from "../json/bytes.ts";
import { type Span, slice } from "../json/navigate.ts";
import type { JsonText } from "../json/scan.ts";
import { decodeString } from "../json/strings.ts";
import { type Block, partsOf } from "./blocks.ts";
import { NO_BUDGET } from "./budget.ts";
import { type Saved, saveBinary } from "./files.ts";
import { formatJson } from "./json.ts";
import { overlapOf } from "./overlap.ts";
import { oneLine, printable } from "./printable.ts";
import type { Layout, Rendering } from "./result.ts";
import { wrapLines } from "./wrap.ts";

const LINE_BREAK = Buffer.from("\n");

/** The result for reading: texts as they are, binary data as the path of a file, and anything else as JSON. */
export function renderText(json: JsonText): Rendering {
  const { blocks, structured } = partsOf(json.bytes);
  const view = new BlockView(json, blocks);
  const hasText = blocks.some(({ text }) => text);
  const addsMore = structured !== undefined && !overlapOf(json.bytes, blocks, structured).addsNothing;
  if (addsMore && hasText) view.notes.push("The result also has structured content; --format data prints it.");
  return {
    extension: "txt",
    notes: view.notes,
    *chunks(layout) {
      yield* view.chunks(layout);
      if (addsMore && !hasText) yield* view.json(structured, layout);
    },
  };
}

/** Shows blocks as text. Their binary data is saved once, however often they are shown. */
export class BlockView {
  readonly notes: string[] = [];
  private readonly result: JsonText;
  private readonly blocks: Block[];
  private readonly saved = new Map<Block, Saved>();

  constructor(result: JsonText, blocks: Block[]) {
    this.result = result;
    this.blocks = blocks;
    for (const block of blocks) {
      if (!block.data || block.text) continue;
      const saved = saveBinary(result.bytes, block.data, block.mimeType);
      this.saved.set(block, saved);
      if (saved.path === undefined) this.notes.push(`A binary block is printed as JSON, because ${saved.problem}.`);
    }
  }

  *chunks(layout: Layout): Generator<Buffer> {
    let endsLine = true;
    for (const block of this.blocks) {
      if (!endsLine) yield LINE_BREAK;
      endsLine = true;
      for (const chunk of this.block(block, layout)) {
        endsLine = chunk.at(-1) === NEWLINE;
        yield chunk;
      }
    }
    if (!endsLine && layout.maxLine !== NO_BUDGET) yield LINE_BREAK;
  }

  json(span: Span, layout: Layout): Generator<Buffer> {
    return formatJson({ ...this.result, bytes: slice(this.result.bytes, span) }, layout);
  }

  private *block(block: Block, layout: Layout): Generator<Buffer> {
    const line = (text: string): Generator<Buffer> => wrapLines([Buffer.from(`${oneLine(text)}\n`)], layout.maxLine);
    const saved = this.saved.get(block);
    if (block.label) yield* line(`[${block.label}]`);
    if (block.text) {
      const pieces = decodeString(this.result.bytes, block.text);
      yield* wrapLines(layout.forTerminal ? harmless(pieces) : pieces, layout.maxLine);
    } else if (saved?.path === undefined) yield* this.json(block.whole, layout);
    else
      yield* line(
        `Saved ${saved.size} bytes of ${block.mimeType?.replace(/[^\w.+/-].*/s, "") || "data"} to ${saved.path}`,
      );
  }
}

function* harmless(pieces: Iterable<Buffer>): Generator<Buffer> {
  for (const piece of pieces) yield Buffer.from(printable(piece.toString()));
}

// Servers often send one payload twice, as text and as structured content. Leaving out a copy loses nothing.
import type { Buffer } from "node:buffer";
import { OPEN_ARRAY, OPEN_OBJECT } from "../json/bytes.ts";
import { elements, members, type Span, slice } from "../json/navigate.ts";
import { type JsonText, scanJson } from "../json/scan.ts";
import { compact, decodeWhole } from "../json/strings.ts";
import type { Block } from "./blocks.ts";

/** The JSON in a block's text, if that is what it holds. */
export function jsonIn(bytes: Buffer, text: Span): JsonText | undefined {
  // Most prose gives itself away at once, which spares decoding all of it.
  if (
    !/^(?:\s|\\[nrt])*(?:[-[{\d\\]|true|false|null|$)/.test(bytes.toString("latin1", text.start + 1, text.start + 64))
  ) {
    return undefined;
  }
  try {
    return scanJson(decodeWhole(bytes, text));
  } catch {
    return undefined;
  }
}

/** The blocks that the structured content repeats, and whether it holds nothing else. */
export function overlapOf(
  bytes: Buffer,
  blocks: Block[],
  structured: Span,
): { repeated: Set<Block>; addsNothing: boolean } {
  if (blocks.length === 0) return { repeated: new Set(), addsNothing: false };
  const fields = [...members(bytes, structured.start).values()];
  // SDKs wrap a value that is not an object as the only member of one.
  const wrapped = fields.length === 1 ? fields[0] : undefined;
  const packed = new Map<Span, Buffer>();
  const matches = (block: Block | undefined, value: Span | undefined): boolean =>
    block !== undefined && value !== undefined && isSame(bytes, block, value, packed);
  const whole = blocks.find((block) => matches(block, wrapped) || matches(block, structured));
  if (whole) return { repeated: new Set([whole]), addsNothing: true };
  if (wrapped) {
    let index = 0;
    let listsBlocks = true;
    for (const item of elements(bytes, wrapped.start)) {
      listsBlocks = matches(blocks[index++], item);
      if (!listsBlocks) break;
    }
    if (listsBlocks && index > 0) return { repeated: new Set(blocks.slice(0, index)), addsNothing: true };
  }
  return { repeated: new Set(), addsNothing: false };
}

/** `packed` keeps each value without its white space, since one value is compared with many blocks. */
function isSame(bytes: Buffer, { whole, text }: Block, span: Span, packed: Map<Span, Buffer>): boolean {
  const value = slice(bytes, span);
  if (value.equals(slice(bytes, text ?? whole)) || value.equals(slice(bytes, whole))) return true;
  const inText = text && jsonIn(bytes, text)?.bytes;
  if (!inText || inText[0] !== value[0]) return false;
  const isContainer = value[0] === OPEN_OBJECT || value[0] === OPEN_ARRAY;
  if (inText.equals(value) || !isContainer) return inText.equals(value);
  packed.set(span, packed.get(span) ?? compact(value));
  return compact(inText).equals(packed.get(span) as Buffer);
}

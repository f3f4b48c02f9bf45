import type { Buffer } from "node:buffer";
import { OPEN_ARRAY, QUOTE } from "../json/bytes.ts";
import { elements, members, parseSpan, type Span } from "../json/navigate.ts";

/** One block of a tool's content, a resource's contents or a prompt's messages. */
export interface Block {
  whole: Span;
  /** The literal of its text. */
  text?: Span;
  /** The literal of its Base64 data. */
  data?: Span;
  mimeType?: string;
  /** Who speaks or which resource this is, where the text alone would not say. */
  label?: string;
}

export interface ResultParts {
  blocks: Block[];
  /** The structured content, or the whole of a result that has no blocks by nature, such as a list of resources. */
  structured: Span | undefined;
}

export function partsOf(bytes: Buffer): ResultParts {
  const result = members(bytes, 0);
  // Some servers send one block, or a bare string, where the list belongs.
  const listed = (key: string): Span[] => {
    const span = result.get(key);
    if (!span || isNull(bytes, span)) return [];
    return bytes[span.start] === OPEN_ARRAY ? [...elements(bytes, span.start)] : [span];
  };
  const resources = listed("contents");
  const blocks = [
    ...listed("content").map((span) => contentBlock(bytes, span)),
    ...resources.map((span) => resourceBlock(bytes, span, span, resources.length > 1)),
    ...listed("messages").map((span) => messageBlock(bytes, span)),
  ];
  const declared = result.get("structuredContent");
  const structured = declared && !isNull(bytes, declared) ? declared : undefined;
  const hasNoBlocks = blocks.length === 0 && !result.has("content");
  return { blocks, structured: structured ?? (hasNoBlocks ? { start: 0, end: bytes.length } : undefined) };
}

function isNull(bytes: Buffer, { start }: Span): boolean {
  return bytes[start] === "n".charCodeAt(0);
}

function contentBlock(bytes: Buffer, whole: Span): Block {
  if (bytes[whole.start] === QUOTE) return { whole, text: whole };
  const fields = members(bytes, whole.start);
  const resource = fields.get("resource");
  switch (stringField(bytes, fields, "type")) {
    case "text":
      return { whole, text: literalField(bytes, fields, "text") };
    case "image":
    case "audio":
      return { whole, data: literalField(bytes, fields, "data"), mimeType: stringField(bytes, fields, "mimeType") };
    case "resource":
      return resource ? resourceBlock(bytes, whole, resource, true) : { whole };
    default:
      return { whole };
  }
}

function resourceBlock(bytes: Buffer, whole: Span, resource: Span, labelled: boolean): Block {
  const fields = members(bytes, resource.start);
  return {
    whole,
    text: literalField(bytes, fields, "text"),
    data: literalField(bytes, fields, "blob"),
    mimeType: stringField(bytes, fields, "mimeType"),
    label: labelled ? stringField(bytes, fields, "uri") : undefined,
  };
}

function messageBlock(bytes: Buffer, whole: Span): Block {
  const fields = members(bytes, whole.start);
  const content = fields.get("content");
  if (!content) return { whole };
  const block = contentBlock(bytes, content);
  return { ...block, label: [stringField(bytes, fields, "role"), block.label].filter(Boolean).join(" ") };
}

function literalField(bytes: Buffer, fields: Map<string, Span>, key: string): Span | undefined {
  const span = fields.get(key);
  return span && bytes[span.start] === QUOTE ? span : undefined;
}

function stringField(bytes: Buffer, fields: Map<string, Span>, key: string): string | undefined {
  return parseSpan(bytes, literalField(bytes, fields, key)) as string | undefined;
}

export interface BlockText {
  index: number;
  literal: Span;
}

/** The text of each text block of a tool's content, by where its literal starts. */
export function blockTexts(bytes: Buffer): Map<number, BlockText> {
  const texts = new Map<number, BlockText>();
  let index = 0;
  for (const whole of elements(bytes, members(bytes, 0).get("content")?.start)) {
    const fields = members(bytes, whole.start);
    const literal = stringField(bytes, fields, "type") === "text" ? literalField(bytes, fields, "text") : undefined;
    if (literal) texts.set(literal.start, { index, literal });
    index++;
  }
  return texts;
}

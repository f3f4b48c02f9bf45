import { Buffer } from "node:buffer";
import { elements, members, slice } from "../../json/navigate.ts";
import { quote } from "../../json/strings.ts";

type Piece = Buffer | string;

/** The result of a request for resources or a prompt, with the `content` that an MCP client expects of a tool. */
export function asToolResult(result: Buffer): Buffer {
  const fields = members(result, 0);
  if (fields.has("content")) return result;
  const listed = (key: string): Buffer[] =>
    Array.from(elements(result, fields.get(key)?.start), (span) => slice(result, span));
  const blocks: Piece[][] = [
    ...listed("contents").map((resource) => ['{"type":"resource","resource":', resource, "}"]),
    ...listed("messages").flatMap(messageBlocks),
  ];
  const pieces =
    blocks.length > 0
      ? ['{"content":[', ...blocks.flatMap((block) => [",", ...block]).slice(1), "]}"]
      : ['{"content":[', ...textBlock(result), '],"structuredContent":', result, "}"];
  return Buffer.concat(pieces.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)));
}

/** A block has no role, so one that is not the user's is announced. */
function messageBlocks(message: Buffer): Piece[][] {
  const fields = members(message, 0);
  const [role, content] = [fields.get("role"), fields.get("content")];
  if (!content) return [textBlock(message)];
  const isAssistant = role !== undefined && slice(message, role).toString() === '"assistant"';
  return [...(isAssistant ? [textBlock(Buffer.from("[assistant]"))] : []), [slice(message, content)]];
}

function textBlock(text: Buffer): Piece[] {
  return ['{"type":"text","text":', quote(text), "}"];
}

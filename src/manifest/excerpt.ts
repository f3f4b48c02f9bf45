import { Buffer } from "node:buffer";
import { parseSpan, type Span, stringEnd } from "../json/navigate.ts";
import { scanJson } from "../json/scan.ts";

/**
 * A manifest with one tool in it. A call needs no other, and building them all would cost more than the call does.
 * Undefined if the tool is not there or the file is not plain JSON; reading it in full then says what is the matter.
 */
export function excerptFor(bytes: Buffer, alias: string): unknown {
  const wanted = Buffer.from(JSON.stringify(alias));
  const top = new Map<unknown, Span>();
  let candidate: Span | undefined;
  let tool: Span | undefined;
  const onMember = (depth: number, keyStart: number, start: number, end: number): void => {
    if (depth === 2) {
      if (wanted.every((byte, index) => bytes[keyStart + index] === byte)) candidate = { start, end };
      return;
    }
    const key = parseSpan(bytes, { start: keyStart, end: stringEnd(bytes, keyStart) });
    top.set(key, { start, end });
    if (key === "mcpTools") tool = candidate;
    candidate = undefined;
  };
  try {
    scanJson(bytes, { onMember });
  } catch {
    return undefined;
  }
  if (!tool || !top.has("mcpServers")) return undefined;
  const mcpTools = { [alias]: parseSpan(bytes, tool) };
  return {
    version: parseSpan(bytes, top.get("version")),
    mcpServers: parseSpan(bytes, top.get("mcpServers")),
    mcpTools,
  };
}

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../failure.ts";

export const BEGIN = "<!-- tmcp:begin (tmcp-dev instructions --write replaces what is between these marks) -->";
export const END = "<!-- tmcp:end -->";
const BLOCK = /^<!-- tmcp:begin\b.*-->\r?$[\s\S]*?^<!-- tmcp:end -->/m;
const FENCED = /^ {0,3}((`|~)\2{2,})(?!\2)[^`\n]*\n[\s\S]*?^ {0,3}\1\2*[ \t]*(?=\r?$)/gm;
const MARK = /^<!-- tmcp:(?:begin|end)\b/gm;

/** The text with our block added or replaced, and nothing else changed. */
export function withBlock(text: string, block: string, path: string): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const fitted = block.replaceAll("\n", lineEnd);
  // Marks in a code fence are somebody's example.
  const prose = text.replace(FENCED, (fenced) => " ".repeat(fenced.length));
  const marks = prose.match(MARK)?.length ?? 0;
  const old = marks === 2 && BLOCK.exec(prose);
  if (old) return text.slice(0, old.index) + fitted + text.slice(old.index + old[0].length);
  if (marks > 0)
    throw new Failure("setup", `${path} has tmcp marks that are not one begin and one end. Remove them and try again.`);
  const gap = text === "" || text.endsWith(lineEnd + lineEnd) ? "" : text.endsWith("\n") ? lineEnd : lineEnd + lineEnd;
  return text + gap + fitted + lineEnd;
}

/** The block names the enabled tools, so it has to be written again when they change. */
export function renewalHints(root: string): string[] {
  const hasBlock = (path: string): boolean => existsSync(path) && BLOCK.test(readFileSync(path, "utf8"));
  const files = ["AGENTS.md", "CLAUDE.md"].filter((name) => hasBlock(join(root, name)));
  return files.map((name) => `${name} names the enabled tools; tmcp-dev instructions --write ${name} renews it.`);
}

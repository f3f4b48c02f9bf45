import { literal } from "../../manifest/template.ts";
import type { Places } from "../config/places.ts";
import type { Span } from "./masked.ts";

/** The template for this text, with paths under the project or home written as the built-in references. */
export function portable(text: string, places: Places, afterColon = true): string {
  let template = "";
  let from = 0;
  for (const { start, end, isProject } of ownPaths(text, places, afterColon)) {
    template += literal(text.slice(from, start)) + (isProject ? "${workspaceFolder}" : "${userHome}");
    from = end;
  }
  return template + literal(text.slice(from));
}

/** Where the text names the project or the home folder at the start of a path. */
export function ownPaths(text: string, { root, home }: Places, afterColon = true): (Span & { isProject: boolean })[] {
  const folders = [root, home].filter((folder) => !folder.endsWith("/")).sort((a, b) => b.length - a.length);
  if (folders.length === 0) return [];
  const before = String.raw`(?<=^|[\s=,;"'(${afterColon ? ":" : ""}]|:\/\/\/?|^file:|^-[A-Za-z])`;
  // "/work/app two/notes" is in another folder than "/work/app".
  const after = String.raw`(?=$|[\\/:,;"']|\s(?![^\s/]+\/))`;
  const pattern = new RegExp(`${before}(?:${folders.map(escapeRegExp).join("|")})${after}`, "g");
  return Array.from(text.matchAll(pattern), ({ 0: folder, index }) => ({
    start: index,
    end: index + folder.length,
    isProject: folder === root,
  }));
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

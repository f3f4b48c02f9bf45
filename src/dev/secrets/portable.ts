import { literal } from "../../manifest/template.ts";
import type { Places } from "../config/places.ts";

/** The template for this text, with paths under the project or home written as the built-in references. */
export function portable(text: string, { root, home }: Places, afterColon = true): string {
  const folders = new Map([
    [home, "${userHome}"],
    [root, "${workspaceFolder}"],
  ]);
  const longestFirst = [...folders.keys()]
    .filter((folder) => !folder.endsWith("/"))
    .sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return literal(text);

  const before = String.raw`(?<=^|[\s=,;"'${afterColon ? ":" : ""}]|:\/\/\/?|^file:|^-[A-Za-z])`;
  const after = String.raw`(?=$|[\\/:,;"']|\s(?![^\s/]*\/))`;
  const parts = text.split(new RegExp(`${before}(${longestFirst.map(escapeRegExp).join("|")})${after}`));
  return parts.map((part, index) => (index % 2 === 0 ? literal(part) : folders.get(part))).join("");
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

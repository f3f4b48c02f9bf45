import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/executables.js";

const FENCED = /(?:<!-- not run: (.+) -->\n+)?^( *)(```+|~~~+)(.*)\n([\s\S]*?)^\2\3$/gm;

const markdownIn = (folder) =>
  readdirSync(join(REPOSITORY, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));

/** Each page with its code blocks, and its prose without them. */
export const PAGES = [...markdownIn("."), ...markdownIn("docs")].map((path) => {
  const text = readFileSync(join(REPOSITORY, path), "utf8");
  const blocks = Array.from(text.matchAll(FENCED), ({ 1: excuse, 2: indent, 4: language, 5: body, index }) => ({
    place: `${path}:${text.slice(0, index).split("\n").length}`,
    excuse,
    language,
    body: body.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));
  return { path, text, blocks, prose: text.replace(FENCED, "") };
});

export const isShell = ({ language }) => language === "sh" || language === "console";

/** The commands of a `console` block, each with the output shown for it. A backslash continues a command. */
export function stepsOf(body) {
  const steps = body.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm);
  return Array.from(steps, ([, command, shown]) => ({ command, shown }));
}

/** `…` matches any text within a line, and on a line of its own any number of lines. */
export function patternOf(shown) {
  const escaped = shown.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/^…\n/gm, "(?:.*\\n)*").replaceAll("…", ".*")}$`);
}

import { Failure } from "../../failure.ts";
import { findCredentials } from "./detect.ts";
import { ownPaths } from "./portable.ts";
import { asCredentialName, type Protection } from "./protect.ts";

/** A stretch of a shell command that the shell takes as plain text, and the quote that it stands in. */
interface Run {
  start: number;
  end: number;
  quote: string;
  /** How many command substitutions it is inside. */
  depth: number;
}

const EXPANSION = String.raw`\\.|\$\(|\$\{[^}]*\}|\$\w+|[$\x60]`;
const TOKENS: Record<string, RegExp> = {
  "'": /'|(?<text>[^']+)/sy,
  '"': new RegExp(String.raw`"|${EXPANSION}|(?<text>[^"\\$\x60]+)|.`, "sy"),
  "": new RegExp(String.raw`${EXPANSION}|(?<text>[^\s"'\\$\x60|&;<>()]+)|.`, "sy"),
};

/** A `headersHelper` is a shell command and no template, so what moves out of it becomes a shell variable. */
export function protectHelper(server: string, command: string, { vault, places }: Protection): string {
  const runs = textRuns(command);
  const edits: (Run & { variable: string })[] = [];
  for (const credential of findCredentials(command, { isScript: true })) {
    const depth = runs.findLast((run) => run.start <= credential.start)?.depth;
    for (const run of runs.filter((candidate) => candidate.depth === depth)) {
      const [start, end] = [Math.max(run.start, credential.start), Math.min(run.end, credential.end)];
      const text = start < end ? command.slice(start, end) : "";
      if (!/\w/.test(text)) continue;
      if (command.includes("<<")) throw hereDocumentFailure(server);
      edits.push({ ...run, start, end, variable: `${vault.keep(asCredentialName(credential.name), text)}:?` });
    }
  }
  // The helper starts in the project root.
  const keepsFolder = !/\bcd\b/.test(command);
  for (const { start, end, isProject } of command.includes("<<") ? [] : ownPaths(command, places)) {
    const run = runs.find((candidate) => candidate.start <= start && end <= candidate.end);
    const isFree = !edits.some((edit) => edit.start < end && start < edit.end);
    if (run && isFree && (keepsFolder || !isProject))
      edits.push({ ...run, start, end, variable: isProject ? "PWD" : "HOME" });
  }
  return edits
    .sort((a, b) => b.start - a.start)
    .reduce(
      (text, edit) => text.slice(0, edit.start) + inQuotes(edit.variable, edit.quote) + text.slice(edit.end),
      command,
    );
}

function inQuotes(variable: string, quote: string): string {
  return quote === '"' ? `\${${variable}}` : `${quote}"\${${variable}}"${quote}`;
}

function textRuns(command: string): Run[] {
  const runs: Run[] = [];
  const open: string[] = [];
  for (let start = 0; start < command.length; ) {
    const innermost = open.at(-1);
    const quote = innermost === "'" || innermost === '"' ? innermost : "";
    const pattern = TOKENS[quote] as RegExp;
    pattern.lastIndex = start;
    const { 0: token, groups } = pattern.exec(command) as RegExpExecArray;
    const depth = open.filter((closer) => closer === ")" || closer === "`").length;
    if (groups?.text) runs.push({ start, end: start + token.length, quote, depth });
    else if (token === innermost) open.pop();
    else if (token === "$(" || token === "(") open.push(")");
    else if (["'", '"', "`"].includes(token)) open.push(token);
    start += token.length;
  }
  return runs;
}

function hereDocumentFailure(server: string): Failure {
  const fault = `The headersHelper of the server "${server}" holds a credential and a here-document.`;
  return new Failure("setup", `${fault} Read the credential from a variable, or move the command to a script.`);
}

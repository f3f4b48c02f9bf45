import { Buffer } from "node:buffer";
import type { Tool } from "../../manifest/types.ts";
import { abridge, count, oneLine, printable } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";
import { Shape } from "../../schema/shape.ts";
import { parameterList } from "../../schema/signature.ts";

/** Beyond this a list costs an agent more than asking again does. */
const CATALOGUE_BYTES = 10_000;
/** An agent's shell cuts the middle out of anything longer. */
const SHELL_BYTES = 28_000;
const SUMMARY_CHARACTERS = 56;
const SIGNATURE_CHARACTERS = 400;
/** The last full stop of "e.g." ends none. */
const SENTENCE_END = /\.(?:$|(?<!\.\w\.)\s)|\n\s*\n|$/;

export function toolLine({ alias, parameters, description = "" }: Tool, terminal: Terminal): string {
  const signature = abridge(parameterList(Shape.of(parameters)), SIGNATURE_CHARACTERS);
  const opening = description.trimStart().slice(0, 200);
  const sentence = opening.slice(0, opening.search(SENTENCE_END));
  const summary = abridge(oneLine(sentence), SUMMARY_CHARACTERS);
  return `${terminal.paint("bold", alias)}(${printable(signature)})${summary && ` ${terminal.paint("dim", summary)}`}`;
}

/** Every tool on a line of its own, or a summary by server when that would be too long. */
export function catalogue(tools: Tool[], terminal: Terminal): string {
  return linesWithin(CATALOGUE_BYTES, tools, terminal) ?? summaryByServer(tools, terminal);
}

export function serverPage(tools: Tool[], instructions: string | undefined, terminal: Terminal): string {
  const aliasesOnly = (): string =>
    [
      ...tools.map(({ alias }) => printable(alias)),
      `${count(tools.length, "tool")}; tmcp list WORDS searches them.`,
    ].join("\n");
  const lines = linesWithin(SHELL_BYTES, tools, terminal) ?? aliasesOnly();
  return instructions ? `${lines}\n\nThe server's instructions:\n${printable(instructions.trim())}` : lines;
}

function linesWithin(bytes: number, tools: Tool[], terminal: Terminal): string | undefined {
  const lines: string[] = [];
  let size = 0;
  for (const tool of tools) {
    const line = toolLine(tool, terminal);
    size += Buffer.byteLength(line) + 1;
    if (size > bytes) return undefined;
    lines.push(line);
  }
  return lines.join("\n");
}

function summaryByServer(tools: Tool[], terminal: Terminal): string {
  const names = new Map<string, string[]>();
  for (const { server, name } of tools) names.get(server)?.push(name) ?? names.set(server, [name]);
  // Characters may take three bytes each.
  const share = Math.min(300, Math.floor(CATALOGUE_BYTES / 4 / names.size));
  const lines = Array.from(names, ([server, all]) => {
    const sample = share < 20 ? "" : `: ${abridge(oneLine(all.slice(0, 60).join(", ")), share)}`;
    return `${terminal.paint("bold", oneLine(server))} (${count(all.length, "tool")})${sample}`;
  });
  const heading = `${count(tools.length, "tool")} on ${count(names.size, "server")}, too many to show.`;
  return [`${heading} Narrow it: tmcp list SERVER, or tmcp list WORDS to search.`, ...lines].join("\n");
}

import { stripVTControlCharacters } from "node:util";
import { renderUsage } from "citty";
import type { Command, Program } from "./command.ts";
import { GLOBAL_FLAGS } from "./flags.ts";

export async function commandHelp(name: string, { description, args: own, examples }: Command): Promise<string> {
  const args = { ...own, ...GLOBAL_FLAGS };
  const usage = stripVTControlCharacters(await renderUsage({ meta: { name, description }, args }));
  return `${usage.replace(/ +$/gm, "").trimEnd()}\n\nEXAMPLES\n\n${examples.map((line) => `  ${line}`).join("\n")}`;
}

/** Each command with its description, aligned. */
export async function commandTable(commands: Program["commands"]): Promise<string> {
  const width = Math.max(...Object.keys(commands).map((name) => name.length));
  const rows = Object.entries(commands).map(async ([name, load]) => {
    const { description } = await load();
    return `  ${name.padEnd(width)}  ${description}`;
  });
  return (await Promise.all(rows)).join("\n");
}

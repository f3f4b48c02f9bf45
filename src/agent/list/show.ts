import type { ArgsDef } from "citty";
import { jsonTextOf } from "../../json/scan.ts";
import { own } from "../../json/values.ts";
import { enabledTools } from "../../manifest/project.ts";
import type { Manifest, Tool } from "../../manifest/types.ts";
import { printJson } from "../../output/document.ts";
import { printableJson } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";
import { catalogue, serverPage, toolLine } from "./catalogue.ts";

export const LIST_FLAGS = {
  format: { type: "enum", options: ["text", "json", "ndjson"], description: "json and ndjson have the full schemas" },
  pretty: { type: "boolean", description: "Indent JSON, as on a terminal" },
} as const satisfies ArgsDef;

const MOST_MATCHES = 10;

interface Selection {
  tools: Tool[];
  asText(): string | Promise<string>;
}

export async function showTools(
  manifest: Manifest,
  words: string[],
  { format = "text", pretty }: { format?: "text" | "json" | "ndjson"; pretty?: boolean },
  terminal: Terminal,
): Promise<void> {
  const { tools, asText } = await select(manifest, words, terminal);
  if (format === "text") {
    if (tools.length > 0) return terminal.printStyled(await asText());
    const none =
      words.length > 0
        ? "No tool matches. Try other words, or tmcp list for all."
        : "No tool is enabled. Ask the developer to run tmcp-dev enable.";
    return terminal.warn(none);
  }
  const described = tools.map(({ alias, description = "", example_terminal_command = "", parameters = {} }) => ({
    alias,
    description,
    example_command: example_terminal_command,
    parameters,
  }));
  const listing = { configured_tools: described, total_count: tools.length };
  if (format === "json") return printJson(terminal, listing, pretty);
  const { formatResultEvents } = await import("../../output/ndjson.ts");
  const json = terminal.stdoutIsTty ? printableJson(jsonTextOf(listing)) : jsonTextOf(listing);
  return terminal.write(formatResultEvents(json, false, { maxLine: terminal.maxLine, spread: "configured_tools" }));
}

async function select(manifest: Manifest, words: string[], terminal: Terminal): Promise<Selection> {
  const all = enabledTools(manifest);
  const [first, ...others] = words;
  if (first === undefined) return { tools: all, asText: () => catalogue(all, terminal) };

  const named = words.flatMap((word) => all.find(({ alias }) => alias === word) ?? []);
  if (named.length === words.length) {
    const { toolPage } = await import("./detail.ts");
    return { tools: named, asText: () => named.map((tool) => toolPage(tool, terminal)).join("\n\n") };
  }

  const server =
    all.find((tool) => tool.server === first)?.server ??
    all.find(({ alias }) => alias.startsWith(`${first}__`))?.server;
  const inScope = server === undefined ? all : all.filter((tool) => tool.server === server);
  if (server !== undefined && others.length === 0) {
    return {
      tools: inScope,
      asText: () => serverPage(inScope, own(manifest.mcpServers, server)?.instructions, terminal),
    };
  }

  const [{ searchTools }, { nearest }] = await Promise.all([import("./search.ts"), import("../../output/suggest.ts")]);
  const matches = searchTools(inScope, server === undefined ? words : others);
  const found = matches.length > 0 || server === undefined ? matches : searchTools(all, words);
  const isAlias = others.length === 0 && first.includes("__");
  const near = isAlias
    ? nearest(
        first,
        all.map(({ alias }) => alias),
        MOST_MATCHES,
      )
    : [];
  const ranked = [...new Set([...near.flatMap((alias) => all.filter((tool) => tool.alias === alias)), ...found])];
  const tools = ranked.slice(0, MOST_MATCHES);
  const asText = (): string => {
    if (isAlias) terminal.warn("No enabled tool has that alias. The nearest are:");
    else if (ranked.length > tools.length) terminal.warn(`The best ${tools.length} of ${ranked.length} matches:`);
    return tools.map((tool) => toolLine(tool, terminal)).join("\n");
  };
  return { tools, asText };
}

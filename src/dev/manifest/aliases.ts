import { runtime } from "#runtime";
import type { ToolEntry } from "../../manifest/types.ts";

type Origin = Pick<ToolEntry, "server" | "name" | "method">;

const LONGEST_PART = 100;

export function originKey({ server, name, method }: Origin): string {
  return JSON.stringify([server, method ?? "", name]);
}

export function isSafeAlias(alias: string): boolean {
  return /^\w[\w.-]*$/.test(alias);
}

/**
 * An alias for each tool, safe to type unquoted and unique. A tool keeps the one it had. Where new ones collide,
 * the tool whose own names spell the alias gets it, and the others a suffix that depends only on their names.
 */
export function assignAliases(
  tools: Origin[],
  previous: Map<string, string>,
  reserved: Iterable<string>,
): Map<string, string> {
  const aliases = new Map<string, string>();
  const taken = new Set(reserved);
  const offer = (propose: (tool: Origin) => string | undefined): void => {
    for (const tool of tools) {
      const alias = aliases.has(originKey(tool)) ? undefined : propose(tool);
      if (alias === undefined || !isSafeAlias(alias) || taken.has(alias)) continue;
      aliases.set(originKey(tool), alias);
      taken.add(alias);
    }
  };
  offer((tool) => previous.get(originKey(tool)));
  // An alias that has just been given up must not start to mean another tool.
  for (const alias of previous.values()) taken.add(alias);
  offer((tool) => (!tool.method && plainAlias(tool) === `${tool.server}__${tool.name}` ? plainAlias(tool) : undefined));
  offer(plainAlias);
  for (let digits = 4; aliases.size < tools.length; digits *= 2) {
    offer((tool) => `${plainAlias(tool)}_${runtime.sha256(originKey(tool)).padEnd(digits, "0").slice(0, digits)}`);
  }
  return aliases;
}

function plainAlias({ server, name, method }: Origin): string {
  return `${safePart(server).replace(/^[.-]+/, "") || "server"}__${method === "prompts/get" ? "prompt_" : ""}${safePart(name) || "tool"}`;
}

function safePart(name: string): string {
  const unaccented = name.normalize("NFKD").replace(/\p{M}/gu, "");
  return unaccented
    .replace(/^[^\w.-]+|[^\w.-]+$/g, "")
    .replace(/[^\w.-]+/g, "_")
    .slice(0, LONGEST_PART);
}

import type { ArgsDef } from "citty";
import { Failure } from "../failure.ts";
import { own } from "../json/values.ts";

export const GLOBAL_FLAGS = {
  "max-line": { type: "string", valueHint: "bytes", description: "The longest line (default 1550; 0 for no limit)" },
  debug: { type: "boolean", description: "Show details and stack traces on stderr" },
  help: { type: "boolean", alias: "h", description: "Show this help" },
  version: { type: "boolean", alias: "v", description: "Show the version" },
} as const satisfies ArgsDef;

export interface SortedArguments {
  /** Each flag's values; a switch has one empty value. */
  flags: Map<string, string[]>;
  words: string[];
  rest: string[];
}

/**
 * Checks the arguments against a command's citty definitions. citty's own parser accepts unknown flags and keeps
 * one value of a repeated one, and loading it would add a tenth to the time of `list`.
 */
export function sortArguments(rawArgs: string[], definitions: ArgsDef, advice: string): SortedArguments {
  const sorted: SortedArguments = { flags: new Map(), words: [], rest: [] };
  for (let index = 0; index < rawArgs.length; index++) {
    const argument = rawArgs[index] as string;
    if (argument === "--") return { ...sorted, rest: rawArgs.slice(index + 1) };
    if (!argument.startsWith("-") || argument === "-") {
      sorted.words.push(argument);
      continue;
    }
    const equals = argument.indexOf("=");
    const written = equals < 0 ? argument : argument.slice(0, equals);
    const name = written === "-h" ? "help" : written === "-v" ? "version" : written.replace(/^--/, "");
    const definition = own(definitions, name);
    if (!definition || definition.type === "positional") {
      const known = Object.keys(definitions).filter((flag) => definitions[flag]?.type !== "positional");
      throw new Failure("usage", `Unknown flag ${written}. The flags are --${known.join(", --")}. ${advice}`);
    }
    if (definition.type === "boolean" && equals >= 0) throw new Failure("usage", `${written} takes no value.`);
    const value = definition.type === "boolean" ? "" : equals < 0 ? rawArgs[++index] : argument.slice(equals + 1);
    if (value === undefined) throw new Failure("usage", `${written} needs a value. ${advice}`);
    if (definition.type === "enum" && !definition.options?.includes(value)) {
      throw new Failure("usage", `${written} takes ${definition.options?.join(", ")}, not "${value}".`);
    }
    sorted.flags.set(name, [...(sorted.flags.get(name) ?? []), value]);
  }
  return sorted;
}

/** Each flag's last value, or its default. */
export function flagValues({ flags }: SortedArguments, definitions: ArgsDef): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, { type, default: fallback }] of Object.entries(definitions)) {
    const given = flags.get(name)?.at(-1);
    values[name] = given === undefined ? fallback : type === "boolean" || given;
  }
  return values;
}

export function numberFlag(flag: string, text: string | undefined, least: number, whole = true): number | undefined {
  if (text === undefined) return undefined;
  const value = (whole ? /^\d+$/ : /^\d*\.?\d+$/).test(text) ? Number(text) : Number.NaN;
  if (value >= least) return value;
  throw new Failure("usage", `${flag} takes a ${whole ? "whole " : ""}number, ${least} or more, not "${text}".`);
}

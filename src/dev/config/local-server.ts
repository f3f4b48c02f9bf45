import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { parse as parseEnvFile } from "dotenv";
import { split } from "shlex";
import { isObject, type JsonObject, own } from "../../json/values.ts";
import { expand, literal, referencesIn } from "../../manifest/template.ts";
import type { ServerEntry } from "../../manifest/types.ts";
import { asText, EntryError, listField, mapField, textField } from "./fields.ts";
import { builtInValues } from "./places.ts";
import {
  type Reading,
  readNamedFile,
  splitAtReferences,
  toTemplate,
  variableReference,
  withHome,
} from "./variables.ts";

const WINDOWS_PATH = /^(?:[A-Za-z]:[\\/]|\\\\)/;

/** The fields of a server that tmcp starts. */
export function localServer(fields: JsonObject, reading: Reading): ServerEntry {
  const env = environment(fields, reading);
  // A bridge such as mcp-remote expands ${NAME} in its arguments itself, from the env that the entry gives it.
  const leftToServer = [...env].filter(([name, value]) => !refersTo(value, name)).map(([name]) => name);
  const [command = "", ...words] = commandWords(fields, reading);
  if (/^\w+=/.test(command)) {
    throw new EntryError(`its command starts by setting ${command.split("=")[0]}. Move that variable to "env".`);
  }
  const args = words.map((word) => toTemplate(word, reading, leftToServer));
  const cwd = textField(fields, "cwd");
  return {
    transport: "stdio",
    command: withHome(toTemplate(command, reading)),
    args: args.length === 0 ? undefined : reading.document.dialect.tildeInArgs ? args.map(withHome) : args,
    cwd: cwd ? withHome(toTemplate(cwd, reading)) : undefined,
    env: env.size === 0 ? undefined : Object.fromEntries(env),
  };
}

function commandWords(fields: JsonObject, reading: Reading): string[] {
  const args = listField(fields, "args") ?? [];
  if (Array.isArray(fields.command)) return [...(listField(fields, "command") ?? []), ...args];
  const command = textField(fields, "command")?.trim() ?? "";
  return args.length > 0 || isOnePath(command, fields, reading) ? [command, ...args] : splitWords(command, reading);
}

function isOnePath(command: string, fields: JsonObject, reading: Reading): boolean {
  if (!/[\s"']/.test(command) || WINDOWS_PATH.test(command)) return true;
  const { places } = reading;
  const values = { ...places.env, ...builtInValues(places) };
  const asPath = (text: string) =>
    expand(withHome(toTemplate(text, reading)), ({ name, fallback }) => own(values, name) || fallback || "");
  return existsSync(resolve(places.root, asPath(textField(fields, "cwd") ?? ""), asPath(command)));
}

/** Splits as a shell would, keeping each reference whole. */
function splitWords(commandLine: string, reading: Reading): string[] {
  const parts = splitAtReferences(commandLine, reading);
  const masked = parts.map((part, index) => (index % 2 === 0 ? part : `\0${index}\0`)).join("");
  try {
    return split(masked).map((word) => word.replace(/\0(\d+)\0/g, (_mask, index) => parts[Number(index)] ?? ""));
  } catch {
    throw new EntryError(`"command" has an unclosed quote. Close it, or move the arguments to "args".`);
  }
}

function environment(fields: JsonObject, reading: Reading): Map<string, string> {
  const env = new Map<string, string>();
  for (const name of forwardedNames(fields)) env.set(name, variableReference(name, "?"));

  const envFile = textField(fields, "envFile");
  const fileText = envFile ? readNamedFile(toTemplate(envFile, reading), reading.places.root, reading) : "";
  for (const [name, value] of Object.entries(parseEnvFile(fileText))) env.set(name, literal(value));

  for (const [name, value] of mapField(fields, "environment", "env")) {
    if (value === null) env.delete(name);
    else env.set(name, toTemplate(value, reading));
  }

  const path = env.get("PATH");
  if (reading.document.dialect.appendsPath && path && !refersTo(path, "PATH")) {
    env.set("PATH", `\${PATH}${delimiter}${path}`);
  }
  return env;
}

function forwardedNames({ env_vars: items }: JsonObject): string[] {
  if (items == null) return [];
  if (!Array.isArray(items)) throw new EntryError(`"env_vars" must be a list. Write it as ["NAME"].`);
  return items.map((item) => asText(isObject(item) ? item.name : item, `each name in "env_vars"`));
}

function refersTo(template: string, name: string): boolean {
  return referencesIn(template).some((reference) => reference.name === name);
}

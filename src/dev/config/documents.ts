import { parse as parseToml, TomlError } from "smol-toml";
import { Failure } from "../../failure.ts";
import { parseEditedJson } from "../../json/file.ts";
import { isObject, type JsonObject } from "../../json/values.ts";
import { valueAt } from "./fields.ts";
import type { Document, KeyPath, ReadFile, Source } from "./types.ts";

const WRAPPERS: KeyPath[] = [["mcpServers"], ["servers"], ["mcp_servers"], ["mcp", "servers"]];
const CONNECTION_KEYS = ["command", "url", "serverUrl", "httpUrl", "transport"];

/** Reads the sources that exist. Of a `local` source, only the section for this project is kept. */
export function readDocuments(sources: Source[], root: string, read: ReadFile): Document[] {
  return sources.flatMap((source) => {
    const text = read(source.file);
    if (text === undefined) return [];
    const whole = parseDocument(text, source.file, source.dialect.toml);
    const content = source.scope === "local" ? valueAt(whole, ["projects", root]) : whole;
    return isObject(content) ? [{ ...source, content }] : [];
  });
}

export function parseDocument(text: string, file: string, isToml = false): JsonObject {
  const content = isToml ? parseEditedToml(text, file) : parseEditedJson(text, file);
  if (isObject(content)) return content;
  throw new Failure("setup", `${file} must hold a JSON object, such as {"mcpServers": {}}. Correct the file.`);
}

function parseEditedToml(text: string, file: string): JsonObject {
  try {
    return parseToml(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The lines after the first quote the file, which may hold a secret.
    const reason = error.message.split("\n", 1).join().replace("Invalid TOML document: ", "");
    const place = `line ${error.line}, column ${error.column}`;
    throw new Failure("setup", `${file} is not valid TOML: ${reason} at ${place}. Correct the file.`);
  }
}

/** The document's servers as name and entry pairs. */
export function serversIn({ content, dialect, file }: Document): [string, unknown][] {
  for (const path of dialect.serversAt ?? WRAPPERS) {
    const servers = valueAt(content, path);
    // A server may itself be named "servers".
    if (servers == null || (path.at(-1) === "servers" && holdsConnection(servers))) continue;
    if (Array.isArray(servers) && servers.length === 0) continue;
    if (!isObject(servers)) {
      throw new Failure("setup", `In ${file}, "${path.join(".")}" must map names to servers. Correct the file.`);
    }
    return Object.entries(servers).filter(([name, entry]) => !isRemark(name, entry));
  }
  return dialect.serversAt ? [] : Object.entries(content).filter(([, entry]) => looksLikeServer(entry));
}

function looksLikeServer(entry: unknown): boolean {
  return holdsConnection(entry) || holdsConnection(valueAt(entry, ["transport"]));
}

function holdsConnection(fields: unknown): boolean {
  const values = CONNECTION_KEYS.map((key) => valueAt(fields, [key]));
  return values.some((value) => typeof value === "string" || Array.isArray(value));
}

/** Strict JSON has no comments, so people write keys such as "_comment" or "//". */
function isRemark(name: string, entry: unknown): boolean {
  return /^(?:[_$#]|\/\/|comment)/.test(name) && !isObject(entry);
}

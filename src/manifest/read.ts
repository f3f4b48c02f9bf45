import { Failure } from "../failure.ts";
import { parseEditedJson, readSettingsFile, textOf } from "../json/file.ts";
import { isObject, type JsonObject } from "../json/values.ts";
import { excerptFor } from "./excerpt.ts";
import { MANIFEST_VERSION, type Manifest } from "./types.ts";

const TOOL_METHODS: unknown[] = ["resources/list", "resources/templates/list", "resources/read", "prompts/get"];
const TRANSPORTS: unknown[] = ["stdio", "http", "sse"];

/** The manifest at this path, or undefined when there is none. Given an alias that it has, the other tools may be left out. */
export function readManifest(path: string, alias?: string): Manifest | undefined {
  const bytes = readSettingsFile(path);
  if (!bytes) return undefined;
  const excerpt = alias === undefined ? undefined : excerptFor(bytes, alias);
  return checkManifest(excerpt ?? parseEditedJson(textOf(bytes), path), path);
}

/** terminal-mcp wrote the tools alone, without their servers. */
export function isFromTerminalMcp(value: unknown): value is { mcpTools: JsonObject } {
  return isObject(value) && isObject(value.mcpTools) && !("version" in value) && !("mcpServers" in value);
}

export function checkManifest(value: unknown, path: string): Manifest {
  if (isFromTerminalMcp(value)) {
    throw new Failure("setup", `${path} is from terminal-mcp. Run tmcp-dev init, which upgrades it with its choices.`);
  }
  const broken = (problem: string): Failure =>
    new Failure("setup", `${path} is broken: ${problem}. Correct it, or restore it from version control.`);
  if (!isObject(value)) throw broken("it is not a JSON object");
  if (Number(value.version) > MANIFEST_VERSION) {
    throw new Failure("setup", `${path} has version ${value.version}, which needs a newer tmcp. Install the latest.`);
  }
  const { mcpServers, mcpTools } = value;
  if (!isObject(mcpServers) || !isObject(mcpTools)) throw broken('it needs the objects "mcpServers" and "mcpTools"');
  for (const name of Object.keys(mcpServers)) {
    const problem = serverProblem(mcpServers[name]);
    if (problem) throw broken(`the server "${name}" ${problem}`);
  }
  for (const alias of Object.keys(mcpTools)) {
    const problem = toolProblem(mcpTools[alias]);
    if (problem) throw broken(`the tool "${alias}" ${problem}`);
  }
  return value as unknown as Manifest;
}

const isText = (value: unknown): boolean => typeof value === "string";
const isTextMap = (value: unknown): boolean => isObject(value) && Object.values(value).every(isText);
const isDuration = (value: unknown): boolean => typeof value === "number" && value > 0;

type FieldRules = [field: string, expected: string, accepts: (value: unknown) => boolean][];

const SERVER_FIELDS: FieldRules = [
  ["transport", "stdio, http or sse", (value) => TRANSPORTS.includes(value)],
  ["command", "a string", isText],
  ["args", "an array of strings", (value) => Array.isArray(value) && value.every(isText)],
  ["cwd", "a string", isText],
  ["env", "an object of strings", isTextMap],
  ["url", "a string", isText],
  ["headers", "an object of strings", isTextMap],
  ["headersHelper", "a string", isText],
  ["oauth", "false or an object of strings", (value) => value === false || isTextMap(value)],
  ["timeoutMs", "a positive number", isDuration],
  ["connectTimeoutMs", "a positive number", isDuration],
  ["protocolVersion", "a string", isText],
  ["instructions", "a string", isText],
];

const TOOL_FIELDS: FieldRules = [
  ["description", "a string", isText],
  ["example_terminal_command", "a string", isText],
  ["returns", "a string", isText],
  ["method", "a request for resources or a prompt", (value) => TOOL_METHODS.includes(value)],
];

function serverProblem(entry: unknown): string | undefined {
  if (!isObject(entry)) return "is not an object";
  if (!entry.command === !entry.url) return 'needs either "command" or "url"';
  return fieldProblem(entry, SERVER_FIELDS);
}

function toolProblem(entry: unknown): string | undefined {
  if (!isObject(entry)) return "is not an object";
  if (!isText(entry.server) || !isText(entry.name)) return 'needs the strings "server" and "name"';
  return fieldProblem(entry, TOOL_FIELDS);
}

function fieldProblem(entry: JsonObject, rules: FieldRules): string | undefined {
  for (const [field, expected, accepts] of rules) {
    if (entry[field] !== undefined && !accepts(entry[field])) return `has a "${field}" that is not ${expected}`;
  }
  return undefined;
}

import { isObject, type JsonObject, own } from "../../json/values.ts";
import { MAX_TIMER_MS } from "../../limits.ts";
import type { ServerEntry, TransportKind } from "../../manifest/types.ts";
import { EntryError, firstKey, numberField, textField, withoutUnset } from "./fields.ts";
import { localServer } from "./local-server.ts";
import { remoteServer, URL_KEYS, urlOf } from "./remote-server.ts";
import type { Dialect } from "./types.ts";
import type { Reading } from "./variables.ts";

type DeclaredType = TransportKind | "auto";

/** Keyed by the spelling in lower case, without punctuation. */
const TYPES: Record<string, DeclaredType> = {
  stdio: "stdio",
  local: "stdio",
  http: "http",
  https: "http",
  streamable: "http",
  streamablehttp: "http",
  httpstream: "http",
  sse: "sse",
  remote: "auto",
  auto: "auto",
};

/** Fields whose name gives their unit, in milliseconds. The first that is set counts. */
const NAMED_TIMEOUTS = {
  timeoutMs: { timeoutMs: 1, tool_timeout_sec: 1000 },
  connectTimeoutMs: { connectTimeoutMs: 1, startup_timeout_sec: 1000, startup_timeout_ms: 1 },
};

/** Turns any dialect's entry into the manifest's. One that describes no connection gives undefined and a remark. */
export function normalise(raw: JsonObject, reading: Reading): ServerEntry | undefined {
  const { dialect } = reading.document;
  const fields = flatten(raw);
  const hasCommand = Array.isArray(fields.command) ? fields.command.length > 0 : !!textField(fields, "command")?.trim();
  const hasUrl = urlOf(fields) !== undefined;
  if (!hasCommand && !hasUrl) {
    reading.remarks.push(`is skipped: ${whyNoConnection(fields)}.`);
    return undefined;
  }
  if (fields.sandboxEnabled === true) reading.remarks.push("asks for VS Code's sandbox, which tmcp does not apply.");

  const type = dialect.ignoresType ? undefined : declaredType(fields);
  const isLocal = hasCommand && hasUrl ? commandWins(type, dialect) : hasCommand;
  const transport = type === "http" || type === "sse" ? type : dialect.untypedUrl;
  const connection = isLocal ? localServer(fields, reading) : remoteServer(fields, transport, reading);
  return withoutUnset({ ...connection, ...timeouts(fields, reading) });
}

/** Cline nests the connection under `transport`, and older Zed files nest it under `command`. */
function flatten(raw: JsonObject): JsonObject {
  const { transport, command } = raw;
  return {
    ...raw,
    ...(isObject(transport) && { transport: undefined, ...transport }),
    ...(isObject(command) && "path" in command && { ...command, command: command.path }),
  };
}

function whyNoConnection(fields: JsonObject): string {
  if (firstKey(fields, URL_KEYS)) return "its URL is empty";
  if (firstKey(fields, ["settings"])) return "it belongs to an editor extension, which only the editor can start";
  const onlySwitches = Object.keys(fields).every((key) => key === "enabled" || key === "disabled");
  if (onlySwitches && Object.keys(fields).length > 0) return "it only switches a server that another file defines";
  throw new EntryError(`it has neither a "command" nor a "url". Add one of them.`);
}

function declaredType(fields: JsonObject): DeclaredType | undefined {
  const written = textField(fields, "type", "transport", "transportType");
  if (!written) return undefined;
  const type = own(TYPES, written.toLowerCase().replace(/[^a-z]/g, ""));
  if (type === undefined)
    throw new EntryError(`tmcp does not speak the transport "${written}". Use stdio, http or sse.`);
  return type;
}

function commandWins(type: DeclaredType | undefined, { commandAndUrl }: Dialect): boolean {
  if (commandAndUrl === "url") return false;
  if (commandAndUrl !== "refuse" && type !== undefined) return type === "stdio";
  if (commandAndUrl === "command") return true;
  throw new EntryError(`it has both a "command" and a "url", which is ambiguous. Remove one of them.`);
}

function timeouts(fields: JsonObject, reading: Reading): ServerEntry {
  const named = (units: Record<string, number>) =>
    Object.entries(units)
      .map(([key, unitMs]) => milliseconds(numberField(fields, key), unitMs))
      .find((value) => value !== undefined);
  const unnamed = dialectTimeout(fields, reading);
  return {
    timeoutMs: named(NAMED_TIMEOUTS.timeoutMs) ?? unnamed.timeoutMs,
    connectTimeoutMs: named(NAMED_TIMEOUTS.connectTimeoutMs) ?? unnamed.connectTimeoutMs,
  };
}

/** A field named `timeout` has a unit and a meaning only in a dialect that gives it one. */
function dialectTimeout(fields: JsonObject, { document, remarks }: Reading): ServerEntry {
  const rule = document.dialect.timeout;
  if (rule === undefined || isObject(fields.timeout)) {
    if (fields.timeout != null) remarks.push(`has a "timeout" with no known unit, which is ignored. Use "timeoutMs".`);
    return {};
  }
  const amount = numberField(fields, "timeout") ?? (rule.defaultKey && numberField(document.content, rule.defaultKey));
  if (!amount || amount < (rule.ignoredBelow ?? 0)) return {};
  return { [rule.limits]: milliseconds(amount, rule.unitMs) };
}

function milliseconds(amount: number | undefined, unitMs: number): number | undefined {
  return amount ? Math.min(Math.max(Math.round(amount * unitMs), 1), MAX_TIMER_MS) : undefined;
}

import { join } from "node:path";
import { parseEditedJson, readTextFile } from "../../json/file.ts";
import { isObject, type JsonObject } from "../../json/values.ts";
import { checkManifest, isFromTerminalMcp } from "../../manifest/read.ts";
import { MANIFEST_PATH, MANIFEST_VERSION, type Manifest } from "../../manifest/types.ts";

export interface Previous {
  manifest: Manifest;
  /** Whether the file on disk is a manifest of ours, and so could stay as it is. */
  isCurrent: boolean;
}

/** The manifest to carry choices over from. A broken one throws, so that it is never overwritten. */
export function readPrevious(root: string, serverNames: string[]): Previous {
  const path = join(root, MANIFEST_PATH);
  const text = readTextFile(path);
  const value = text === undefined ? { mcpTools: {} } : parseEditedJson(text, path);
  if (!isFromTerminalMcp(value)) return { manifest: checkManifest(value, path), isCurrent: true };
  const tools = Object.entries(value.mcpTools).map(([alias, tool]) => [alias, withOrigin(alias, tool, serverNames)]);
  const upgraded = { version: MANIFEST_VERSION, mcpServers: {}, mcpTools: Object.fromEntries(tools) };
  return { manifest: checkManifest(upgraded, path), isCurrent: false };
}

/** terminal-mcp's alias is the two names joined, and either may itself hold the `__` that joins them. */
function withOrigin(alias: string, tool: unknown, serverNames: string[]): unknown {
  if (!isObject(tool)) return tool;
  const owners = serverNames.filter((name) => alias.startsWith(`${name}__`)).sort((a, b) => b.length - a.length);
  const server = owners[0] ?? alias.split("__")[0] ?? "";
  return { ...tool, server, name: alias.slice(`${server}__`.length) } satisfies JsonObject;
}

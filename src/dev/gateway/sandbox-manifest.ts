import { statSync } from "node:fs";
import { join, resolve } from "node:path";
// @ts-types="@modelcontextprotocol/sdk/types"
import { LATEST_PROTOCOL_VERSION } from "@modelcontextprotocol/sdk/types.js";
import { Failure } from "../../failure.ts";
import { enabledTools, type Project } from "../../manifest/project.ts";
import { MANIFEST_PATH, MANIFEST_VERSION, type Manifest, type ServerEntry } from "../../manifest/types.ts";
import { count } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";
import { writeManifest } from "../manifest/write.ts";
import { hostNameOf, isLoopback, TOKEN_VARIABLE } from "./access.ts";
import { MCP_PATH } from "./http-endpoint.ts";

/** Writes the manifest with which a sandbox reaches this project's tools through the gateway. */
export async function writeSandboxManifest(
  project: Project,
  target: string,
  address: string,
  terminal: Terminal,
): Promise<void> {
  const url = endpointOf(address);
  const path = manifestPathFor(target);
  if (project.files.some((file) => isSameFile(file, path))) {
    throw new Failure("usage", `${path} is this project's own file, which the gateway needs. Name another place.`);
  }
  const manifest = sandboxManifest(project.manifest, url.href);
  writeManifest(path, manifest);
  if (url.protocol === "http:" && !isLoopback(hostNameOf(url.host) ?? "")) {
    terminal.warn("tmcp-dev: over http the token crosses the network in the clear; prefer an https address.");
  }
  const tools = count(Object.keys(manifest.mcpTools).length, "tool");
  await terminal.print(`Wrote ${path}: ${tools} at ${url.href}.\nA sandbox must set: ${TOKEN_VARIABLE}`);
}

/** The servers that have an enabled tool. Callers learn nothing of the others. */
export function serversInUse(manifest: Manifest): [name: string, entry: ServerEntry][] {
  const used = new Set(enabledTools(manifest).map(({ server }) => server));
  return Object.entries(manifest.mcpServers).filter(([name]) => used.has(name));
}

/** Fields are copied by name, so that one that is added later stays on this machine. */
function sandboxManifest(manifest: Manifest, url: string): Manifest {
  const gateway: ServerEntry = {
    transport: "http",
    url,
    headers: { Authorization: `Bearer \${${TOKEN_VARIABLE}}` },
    oauth: false,
    protocolVersion: LATEST_PROTOCOL_VERSION,
    gateway: true,
  };
  const servers = serversInUse(manifest).map(([name, { timeoutMs, instructions }]) => [
    name,
    { ...gateway, timeoutMs, instructions },
  ]);
  const tools = enabledTools(manifest).map(
    ({ alias, example_terminal_command, description, parameters, returns, server, annotations }) => [
      alias,
      { enabled: true, example_terminal_command, description, parameters, returns, server, name: alias, annotations },
    ],
  );
  return { version: MANIFEST_VERSION, mcpServers: Object.fromEntries(servers), mcpTools: Object.fromEntries(tools) };
}

function endpointOf(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Failure("usage", "--url takes an http or https address without a user or password.");
  }
  if (url.pathname === "/") url.pathname = MCP_PATH;
  return url;
}

function manifestPathFor(target: string): string {
  const isFile = statOf(target)?.isFile() ?? target.endsWith(".json");
  return resolve(isFile ? target : join(target, MANIFEST_PATH));
}

function isSameFile(first: string, second: string): boolean {
  const [a, b] = [statOf(first), statOf(second)];
  return first === second || (a !== undefined && a.dev === b?.dev && a.ino === b.ino);
}

/** A path that cannot be looked at is left for the write to report. */
function statOf(path: string) {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

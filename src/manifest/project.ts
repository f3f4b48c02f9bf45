import { join } from "node:path";
import { Failure } from "../failure.ts";
import { own } from "../json/values.ts";
import { findProjectRoot } from "./locate.ts";
import { readPin } from "./pin.ts";
import { readManifest } from "./read.ts";
import { type ResolvedServer, resolveServer } from "./resolve.ts";
import { MANIFEST_PATH, type Manifest, SECRETS_PATH, type Tool, type ToolEntry } from "./types.ts";
import { type Variables, workspaceVariables } from "./variables.ts";

export interface Project {
  root: string;
  /** Where the search for the workspace's manifest began. */
  directory: string;
  /** The path of the pin, if servers and tools come from one. */
  pin: string | undefined;
  /** The files that it was read from. */
  files: string[];
  manifest: Manifest;
  variables: Variables;
}

/** Given an alias, the manifest may hold that tool alone. */
export function loadProject(directory: string, pin?: string, alias?: string): Project {
  if (pin !== undefined) return loadPinnedProject(directory, pin);
  const root = findProjectRoot(directory);
  const path = join(root ?? directory, MANIFEST_PATH);
  const manifest = readManifest(path, alias);
  if (root === undefined || !manifest) {
    throw new Failure("setup", `No ${MANIFEST_PATH} in ${directory} or above it. Run tmcp-dev init in the project.`);
  }
  const files = [path, join(root, SECRETS_PATH)];
  return { root, directory: root, pin, files, manifest, variables: workspaceVariables(root) };
}

function loadPinnedProject(directory: string, pin: string): Project {
  const { manifest: pinned, variables } = readPin(pin);
  const { root } = variables;
  const checkout = findProjectRoot(directory) ?? root;
  const path = join(checkout, MANIFEST_PATH);
  const workspace = readManifest(path);
  if (workspace && checkout !== root && serversOf(workspace) !== serversOf(pinned)) {
    throw new Failure(
      "setup",
      `This tmcp is pinned to the project ${root}, and ${checkout} is a different one. Run the installer here to pin it instead.`,
    );
  }
  const manifest = workspace ? narrowed(pinned, workspace) : pinned;
  return { root, directory: checkout, pin, files: [pin, path], manifest, variables };
}

function serversOf({ mcpServers }: Manifest): string {
  const names = Object.keys(mcpServers).sort();
  return JSON.stringify(
    names.map((name) => [name, mcpServers[name]?.command, mcpServers[name]?.args, mcpServers[name]?.url]),
  );
}

function narrowed(pinned: Manifest, workspace: Manifest): Manifest {
  const tools = Object.entries(pinned.mcpTools).map(([alias, tool]): [string, ToolEntry] =>
    isEnabled(own(workspace.mcpTools, alias)) ? [alias, tool] : [alias, { ...tool, enabled: false }],
  );
  return { ...pinned, mcpTools: Object.fromEntries(tools) };
}

export function isEnabled(tool: ToolEntry | undefined): boolean {
  return tool?.enabled === true;
}

export function enabledTools({ mcpTools }: Manifest): Tool[] {
  const tools: Tool[] = [];
  for (const alias of Object.keys(mcpTools)) {
    const tool = mcpTools[alias] as ToolEntry;
    if (isEnabled(tool)) tools.push(named(alias, tool));
  }
  return tools;
}

function named(alias: string, entry: ToolEntry): Tool {
  const { server, name, method, description, parameters, returns, annotations, task, example_terminal_command } = entry;
  return { alias, server, name, method, description, parameters, returns, annotations, task, example_terminal_command };
}

/** The enabled tool of this alias, or undefined if there is no such entry. A disabled one is refused. */
export function findTool({ manifest, pin }: Pick<Project, "manifest" | "pin">, alias: string): Tool | undefined {
  const tool = own(manifest.mcpTools, alias);
  if (!tool || isEnabled(tool)) return tool && named(alias, tool);
  const renew = pin === undefined ? "" : ", then run the installer again";
  throw new Failure("setup", `${alias} is disabled. Ask the developer to run tmcp-dev enable ${alias}${renew}.`);
}

export function serverOf({ manifest, variables }: Project, name: string): ResolvedServer {
  const entry = own(manifest.mcpServers, name);
  if (!entry) throw new Failure("setup", `The manifest has no server named "${name}". Run tmcp-dev init.`);
  return resolveServer(name, entry, variables);
}

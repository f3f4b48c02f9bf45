import { Failure } from "../failure.ts";
import { own } from "../json/values.ts";
import { findTool, isEnabled, type Project } from "../manifest/project.ts";
import type { ServerEntry, Tool } from "../manifest/types.ts";
import { watchProject } from "../manifest/watch.ts";

const definitionIn = (entry: ServerEntry | undefined): string => JSON.stringify({ ...entry, instructions: undefined });

/**
 * What a keeper may call. It can be reachable from a sandbox that can edit the manifest but could not start the server,
 * so an edit only narrows it. Gives undefined for a tool that needs a new keeper.
 */
export function createGrant(first: Project, server: string): (alias: string) => Tool | undefined {
  const currentProject = watchProject(first);
  const definition = definitionIn(own(first.manifest.mcpServers, server));
  let checked = first;
  return (alias) => {
    const project = currentProject();
    const tool = findTool(project, alias);
    if (tool?.server !== server) throw new Failure("usage", `The server "${server}" has no tool ${alias}.`);
    if (project !== checked && definitionIn(own(project.manifest.mcpServers, server)) !== definition) return undefined;
    checked = project;
    const atStart = own(first.manifest.mcpTools, alias);
    const isSame = atStart?.server === server && atStart.name === tool.name && atStart.method === tool.method;
    return isSame && isEnabled(atStart) ? tool : undefined;
  };
}

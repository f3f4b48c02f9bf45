import { connectionFields } from "../client/identity.ts";
import { Failure } from "../failure.ts";
import { own } from "../json/values.ts";
import { findTool, isEnabled, type Project } from "../manifest/project.ts";
import type { Tool } from "../manifest/types.ts";
import { watchProject } from "../manifest/watch.ts";

/**
 * What a keeper may call. It can be reachable from a sandbox that can edit the manifest but could not start the server,
 * so an edit only narrows it.
 */
export class Grant {
  private readonly first: Project;
  private readonly server: string;
  private readonly currentProject: () => Project;
  private unchanged: Project;

  constructor(first: Project, server: string) {
    this.first = first;
    this.unchanged = first;
    this.server = server;
    this.currentProject = watchProject(first);
  }

  /** Undefined for a tool that needs a new keeper. */
  toolFor(alias: string): Tool | undefined {
    const { first, server } = this;
    const project = this.currentProject();
    const tool = findTool(project, alias);
    if (tool?.server !== server) throw new Failure("usage", `The server "${server}" has no tool ${alias}.`);
    const atStart = own(first.manifest.mcpTools, alias);
    const isSame = atStart?.server === server && atStart.name === tool.name && atStart.method === tool.method;
    return isSame && isEnabled(atStart) && !this.isOutdated(project) ? tool : undefined;
  }

  /** Whether the manifest now defines the server differently. */
  isOutdated(project = this.currentProject()): boolean {
    const definitionIn = ({ manifest }: Project): string =>
      JSON.stringify(connectionFields(own(manifest.mcpServers, this.server)));
    if (project !== this.unchanged && definitionIn(project) !== definitionIn(this.first)) return true;
    this.unchanged = project;
    return false;
  }
}

import { type Project, serverOf } from "../manifest/project.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { Tool } from "../manifest/types.ts";
import type { CallEvent, Caller, CallRequest } from "./events.ts";
import { definitionOf } from "./identity.ts";

interface Member {
  server: ResolvedServer;
  caller: Caller;
  definition: string;
  /** The state of the project for which `definition` was last found to hold. */
  project: Project;
  calls: number;
}

/** One caller for each server. A server whose definition changes gets a new one, and the old ends with its last call. */
export class ServerPool {
  private readonly create: (server: ResolvedServer, project: Project) => Caller;
  private readonly current = new Map<string, Member>();
  private readonly open = new Set<Member>();

  constructor(create: (server: ResolvedServer, project: Project) => Caller) {
    this.create = create;
  }

  async *call(project: Project, tool: Tool, request: CallRequest, signal: AbortSignal): AsyncGenerator<CallEvent> {
    const member = this.memberFor(project, tool.server);
    member.calls++;
    try {
      yield* member.caller.call(tool, request, signal);
    } finally {
      member.calls--;
      if (this.current.get(tool.server) !== member) this.closeIfIdle(member);
    }
  }

  /** The server that a call would reach now. It learns each credential that its connection uses. */
  serverFor(project: Project, name: string): ResolvedServer {
    return this.memberFor(project, name).server;
  }

  async close(): Promise<void> {
    await Promise.all([...this.open].map(({ caller }) => caller.close()));
  }

  private memberFor(project: Project, name: string): Member {
    const known = this.current.get(name);
    if (known?.project === project) return known;
    const server = serverOf(project, name);
    const definition = definitionOf(server);
    if (known?.definition === definition) return Object.assign(known, { project });
    const member = { server, caller: this.create(server, project), definition, project, calls: 0 };
    this.current.set(name, member);
    this.open.add(member);
    if (known) this.closeIfIdle(known);
    return member;
  }

  private closeIfIdle(member: Member): void {
    if (member.calls === 0) member.caller.close().then(() => this.open.delete(member));
  }
}

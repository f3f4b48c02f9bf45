import type { Program } from "../cli/command.ts";
import { loadProject, type Project } from "../manifest/project.ts";

/** The two commands that both executables have. */
export function agentCommands(pin: string | undefined): Program["commands"] {
  const openProject = (alias?: string): Project => loadProject(process.cwd(), pin, alias);
  return {
    list: async () => (await import("./list/command.ts")).listCommand(openProject),
    call: async () => (await import("./call/command.ts")).callCommand(openProject),
  };
}

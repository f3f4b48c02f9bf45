import { agentCommands } from "../agent/commands.ts";
import type { Program } from "../cli/command.ts";
import { runProgram } from "../cli/run.ts";

const EXAMPLES = `  tmcp-dev init                      write the manifest from your MCP config files
  tmcp-dev disable 'fs__write_*'     choose what agents may call
  tmcp-dev instructions --write AGENTS.md
  tmcp-dev COMMAND --help            a command's flags and examples`;

const program: Program = {
  name: "tmcp-dev",
  commands: {
    init: async () => (await import("./commands/init.ts")).init,
    // A developer's edit applies at once, so no pin does.
    ...agentCommands(undefined),
    enable: async () => (await import("./commands/switch.ts")).enable,
    disable: async () => (await import("./commands/switch.ts")).disable,
    servers: async () => (await import("./commands/servers.ts")).servers,
    doctor: async () => (await import("./commands/doctor.ts")).doctor,
    direct: async () => (await import("./commands/direct.ts")).direct,
    instructions: async () => (await import("./commands/instructions.ts")).instructions,
    completion: async () => (await import("./commands/completion.ts")).completionCommand(program.commands),
    login: async () => (await import("./commands/login.ts")).login,
    logout: async () => (await import("./commands/login.ts")).logout,
    status: async () => (await import("./commands/keepers.ts")).status,
    stop: async () => (await import("./commands/keepers.ts")).stop,
    serve: async () => (await import("./commands/serve.ts")).serve,
    upgrade: async () => (await import("./commands/upgrade.ts")).upgrade,
  },
  async help() {
    const table = await (await import("../cli/help.ts")).commandTable(program.commands);
    return `tmcp-dev chooses the MCP tools that agents may call with tmcp.\n\nCommands\n${table}\n\nExamples\n${EXAMPLES}`;
  },
};

export async function main(rawArgs: string[]): Promise<number> {
  if (process.env.TMCP_INTERNAL === "keeper") return (await import("../keeper/main.ts")).runKeeper(rawArgs, undefined);
  return runProgram(program, rawArgs);
}

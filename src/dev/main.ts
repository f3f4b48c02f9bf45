import type { Program } from "../cli/command.ts";
import { runProgram } from "../cli/run.ts";

const program: Program = {
  name: "tmcp-dev",
  commands: {
    servers: async () => (await import("./commands/servers.ts")).servers,
  },
  help: async () => (await import("../cli/help.ts")).commandTable(program.commands),
};

export function main(rawArgs: string[]): Promise<number> {
  return runProgram(program, rawArgs);
}

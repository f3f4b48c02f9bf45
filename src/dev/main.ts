import type { Program } from "../cli/command.ts";
import { runProgram } from "../cli/run.ts";

const program: Program = {
  name: "tmcp-dev",
  commands: {},
  help: async () => (await import("../cli/help.ts")).commandTable(program.commands),
};

export function main(rawArgs: string[]): Promise<number> {
  return runProgram(program, rawArgs);
}

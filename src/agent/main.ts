import { runtime } from "#runtime";
import { runProgram } from "../cli/run.ts";
import { findPin } from "../manifest/pin.ts";
import { agentCommands } from "./commands.ts";

const ADVICE = "A tool is run with tmcp call ALIAS, and set-up is done with tmcp-dev.";
const HEADING = "tmcp calls this project's MCP tools. tmcp call --help lists every flag.";

export async function main(rawArgs: string[]): Promise<number> {
  const pin = runtime.executable && findPin(runtime.executable);
  if (process.env.TMCP_INTERNAL === "keeper") return (await import("../keeper/main.ts")).runKeeper(rawArgs, pin);
  if (process.env.TMCP_INTERNAL === "describe") return (await import("./describe.ts")).describeProject(rawArgs[0]);
  const help = async (): Promise<string> => `${HEADING}\n\n${(await import("./guide.ts")).GUIDE}`;
  return runProgram({ name: "tmcp", commands: agentCommands(pin), help, advice: ADVICE }, rawArgs);
}

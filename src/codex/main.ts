import process from "node:process";
import { EXIT_CODES, Failure, messageOf } from "../failure.ts";
import { ReaderGone } from "../output/sink.ts";
import { createTerminal } from "../output/terminal.ts";
import { VERSION } from "../version.ts";
import { createLog, LOG_LEVELS } from "./log.ts";
import { serve } from "./server.ts";
import { readSettings } from "./settings.ts";

const HELP = `Usage: tmcp-codex [flags for codex exec]

An MCP server on stdio with the tools codex and codex-reply. The flags go right after
\`codex exec\` on every run. A sandbox set here is a boundary that calls cannot widen.

  tmcp-codex --sandbox workspace-write -c model_reasoning_effort=high

Environment:
  CODEX_CMD                          Codex's executable (default: codex)
  CODEX_CLI_MCP_SLIM_TIMEOUT         default timeout in seconds (1800)
  CODEX_CLI_MCP_SLIM_LOG_LEVEL       INFO (default), WARNING or ERROR
  CODEX_CLI_MCP_SLIM_READ_ONLY_HINT  1 marks both tools as read-only`;

/** Returns the exit code. */
export async function main(args: string[]): Promise<number> {
  const terminal = createTerminal();
  try {
    const onlyArg = args.length === 1 ? args[0] : undefined;
    if (onlyArg === "--help" || onlyArg === "-h") await terminal.print(HELP);
    else if (onlyArg === "--version" || onlyArg === "-V") await terminal.print(`tmcp-codex ${VERSION}`);
    else {
      const settings = readSettings(args, process.env, process.cwd());
      await serve(settings, createLog(terminal, settings.logLevel));
    }
    return 0;
  } catch (error) {
    if (error instanceof ReaderGone) return 0;
    createLog(terminal, LOG_LEVELS.error)("error", messageOf(error));
    return EXIT_CODES[error instanceof Failure ? error.code : "internal"];
  }
}

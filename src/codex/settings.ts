import { resolve } from "node:path";
import { Failure } from "../failure.ts";
import { MAX_TIMER_MS } from "../limits.ts";
import { type Boundary, findBoundary } from "./boundary.ts";
import { type Flag, findFlag, parseFlags } from "./flags.ts";
import { LOG_LEVELS } from "./log.ts";

/** Everything that the server's command line and environment decide. */
export interface Settings {
  command: string;
  args: string[];
  flags: Flag[];
  /** The server's `-C`, or else where it was started. */
  directory: string;
  boundary: Boundary | undefined;
  timeoutSeconds: number;
  logLevel: number;
  readOnlyHint: boolean;
}

type Environment = Record<string, string | undefined>;

const MAX_TIMEOUT_SECONDS = Math.floor(MAX_TIMER_MS / 1000);
const SWITCH = { false: false, true: true, 0: false, 1: true };

export function readSettings(args: string[], env: Environment, cwd: string): Settings {
  const flags = parseFlags(args);
  const directory = resolve(cwd, findFlag(flags, "--cd")?.value ?? ".");
  return {
    command: env.CODEX_CMD || "codex",
    args,
    flags,
    directory,
    boundary: findBoundary(flags, directory),
    timeoutSeconds: readSeconds(env, "CODEX_CLI_MCP_SLIM_TIMEOUT") ?? 1800,
    logLevel: readChoice(env, "CODEX_CLI_MCP_SLIM_LOG_LEVEL", LOG_LEVELS) ?? LOG_LEVELS.info,
    readOnlyHint: readChoice(env, "CODEX_CLI_MCP_SLIM_READ_ONLY_HINT", SWITCH) ?? false,
  };
}

function readSeconds(env: Environment, name: string): number | undefined {
  if (!env[name]) return undefined;
  const seconds = Number(env[name]);
  if (Number.isInteger(seconds) && seconds >= 1 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new Failure("usage", `${name} must be a whole number of seconds from 1 to ${MAX_TIMEOUT_SECONDS}.`);
}

function readChoice<Value>(env: Environment, name: string, choices: Record<string, Value>): Value | undefined {
  const choice = env[name]?.trim().toLowerCase();
  if (!choice) return undefined;
  if (Object.hasOwn(choices, choice)) return choices[choice];
  throw new Failure("usage", `${name} must be one of ${Object.keys(choices).join(", ")}.`);
}

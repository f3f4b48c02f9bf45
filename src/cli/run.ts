import { asFailure, EXIT_CODES, Failure } from "../failure.ts";
import { own } from "../json/values.ts";
import { parseMaxLine } from "../output/budget.ts";
import { ReaderGone } from "../output/sink.ts";
import { createTerminal, type Terminal } from "../output/terminal.ts";
import { VERSION } from "../version.ts";
import type { Invocation, Outcome, Program } from "./command.ts";
import { flagValues, GLOBAL_FLAGS, sortArguments } from "./flags.ts";
import { watchForStop } from "./signals.ts";

/** Runs a command line and gives its exit code. */
export async function runProgram(program: Program, rawArgs: string[]): Promise<number> {
  const terminal = createTerminal();
  const { signal, overdue } = watchForStop((failure, drainMs) => terminal.abandonOutputSoon(failure, drainMs));
  try {
    const outcome = await Promise.race([dispatch(program, rawArgs, terminal, signal), overdue]);
    return outcome ? EXIT_CODES[outcome] : 0;
  } catch (error) {
    if (error instanceof ReaderGone) return 0;
    const failure = asFailure(error);
    reportFailure(terminal, failure, program.name);
    return EXIT_CODES[failure.code];
  }
}

export function reportFailure(terminal: Terminal, failure: Failure, speaker = "tmcp"): void {
  terminal.warn(`${speaker}: ${failure.fullMessage}`);
  const origin = failure.code === "internal" && failure.cause instanceof Error ? failure.cause : failure;
  // Only the frames: the message of an underlying error has not been cleared of secrets.
  if (terminal.debugging) terminal.debug(origin.stack?.match(/^\s+at .*$/gm)?.join("\n") ?? "no stack trace");
}

async function dispatch(
  program: Program,
  rawArgs: string[],
  terminal: Terminal,
  signal: AbortSignal,
): Promise<Outcome> {
  // The budget comes first, because it also covers a complaint about the other arguments.
  terminal.maxLine = requestedBudget(rawArgs);
  const index = commandIndex(program, rawArgs);
  const name = rawArgs[index];
  const command = name === undefined ? undefined : await program.commands[name]?.();
  const title = command ? `${program.name} ${name}` : program.name;
  const definitions = { ...command?.args, ...GLOBAL_FLAGS };
  const others = rawArgs.filter((_, position) => position !== index);
  const sorted = sortArguments(others, definitions, command?.flagAdvice ?? `See ${title} --help.`);
  const { flags, words, rest } = sorted;
  terminal.debugging = flags.has("debug");

  if (flags.has("version")) return terminal.print(`${program.name} ${VERSION}`);
  if (flags.has("help") && command)
    return terminal.print(await (await import("./help.ts")).commandHelp(title, command));
  if (flags.has("help")) return terminal.print(await program.help());
  if (!command) {
    terminal.warn(await program.help());
    return "usage";
  }
  if (words.length > command.maxWords) {
    throw new Failure("usage", `Unexpected argument "${words[command.maxWords]}"; see ${title} --help.`);
  }
  const invocation: Invocation = { terminal, signal, words, rest, repeated: (flag) => flags.get(flag) ?? [] };
  return command.run(invocation, flagValues(sorted, definitions));
}

function requestedBudget(rawArgs: string[]): number {
  const ours = rawArgs.includes("--") ? rawArgs.slice(0, rawArgs.indexOf("--")) : rawArgs;
  const index = ours.findLastIndex((argument) => argument === "--max-line" || argument.startsWith("--max-line="));
  if (index < 0) return parseMaxLine(process.env.TMCP_MAX_LINE || undefined, "TMCP_MAX_LINE");
  return parseMaxLine(ours[index]?.split("=")[1] ?? ours[index + 1] ?? "", "--max-line");
}

/** Flags may come before the command, so a word that follows a flag may be its value. */
function commandIndex({ name, commands, advice = `See ${name} --help.` }: Program, rawArgs: string[]): number {
  let stray: string | undefined;
  for (const [index, argument] of rawArgs.entries()) {
    if (own(commands, argument)) return index;
    if (argument.startsWith("-") || rawArgs[index - 1] === "--max-line") continue;
    stray ??= argument;
    if (!rawArgs[index - 1]?.startsWith("--")) break;
  }
  if (stray === undefined) return -1;
  throw new Failure("usage", `Unknown command "${stray}". ${name} has ${Object.keys(commands).join(", ")}. ${advice}`);
}

import type { ArgsDef, ParsedArgs } from "citty";
import type { FailureCode } from "../failure.ts";
import type { Terminal } from "../output/terminal.ts";

/** What every command is given besides its flags. */
export interface Invocation {
  terminal: Terminal;
  /** Aborted, with a Failure as its reason, when the process is told to stop. */
  signal: AbortSignal;
  /** The arguments that are not flags, up to any `--`. */
  words: string[];
  /** The arguments after `--`. */
  rest: string[];
  /** Every value of a flag that may be repeated. */
  repeated(flag: string): string[];
}

/** Nothing for success. A failure's code, if the command has already said what went wrong. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
export type Outcome = FailureCode | void;

export interface Command {
  description: string;
  args: ArgsDef;
  run(invocation: Invocation, values: Record<string, unknown>): Promise<Outcome>;
  examples: string[];
  /** How many words it takes at most. */
  maxWords: number;
  flagAdvice: string | undefined;
}

interface CommandSpec<Args extends ArgsDef> {
  description: string;
  /** Positional entries only describe the words in the help; a command reads `words`. */
  args: Args;
  /** The last positional may be given any number of times. */
  variadic?: boolean;
  /** What to say after a mistaken flag, in place of pointing to the help. */
  flagAdvice?: string;
  examples: string[];
  run(context: Invocation & { args: ParsedArgs<Args> }): Promise<Outcome>;
}

export function command<const Args extends ArgsDef>(spec: CommandSpec<Args>): Command {
  const positionals = Object.values(spec.args).filter((arg) => arg.type === "positional").length;
  return {
    description: spec.description,
    args: spec.args,
    run: (invocation, values) => spec.run({ ...invocation, args: values as ParsedArgs<Args> }),
    examples: spec.examples,
    flagAdvice: spec.flagAdvice,
    maxWords: spec.variadic ? Number.POSITIVE_INFINITY : positionals,
  };
}

export interface Program {
  name: string;
  commands: Record<string, () => Promise<Command>>;
  /** What to add after an unknown command. */
  advice?: string;
  /** The text for `--help` with no command. */
  help(): Promise<string>;
}

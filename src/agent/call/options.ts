import type { ArgsDef, ParsedArgs } from "citty";
import { numberFlag } from "../../cli/flags.ts";
import type { CallRequest } from "../../client/events.ts";
import { Failure } from "../../failure.ts";
import { isObject, parseKeepingDigits, parseOrUndefined } from "../../json/values.ts";
import type { Presentation } from "../../output/present.ts";
import { FORMATS } from "../../output/result.ts";
import type { Terminal } from "../../output/terminal.ts";

/** A preview needs this much to name its file. */
const SMALLEST_MAX_BYTES = 200;

export const CALL_FLAGS = {
  format: { type: "enum", options: [...FORMATS], description: "How to print the result (default json)" },
  pretty: { type: "boolean", description: "Indent JSON, as on a terminal" },
  "max-bytes": { type: "string", valueHint: "N", description: "Save a longer result to a file and print a preview" },
  timeout: { type: "string", valueHint: "seconds", description: "How long the server may be silent (default 300)" },
  input: { type: "string", valueHint: "json", description: "The answer to a question that the server asks" },
} as const satisfies ArgsDef;

export type CallFlags = ParsedArgs<typeof CALL_FLAGS>;
export type CallSettings = Omit<CallRequest, "args">;

export function presentationOf(flags: CallFlags, terminal: Terminal): Presentation {
  const forTerminal = terminal.stdoutIsTty;
  return {
    format: flags.format ?? "json",
    layout: { maxLine: terminal.maxLine, pretty: flags.pretty === true || forTerminal, forTerminal },
    maxBytes:
      flags["max-bytes"] === "0" ? undefined : numberFlag("--max-bytes", flags["max-bytes"], SMALLEST_MAX_BYTES),
  };
}

export function settingsOf(flags: CallFlags, terminal: Terminal): CallSettings {
  const seconds = numberFlag("--timeout", flags.timeout, 0.001, false);
  return {
    timeoutMs: seconds && Math.round(seconds * 1000),
    input: flags.input === undefined ? undefined : checkedInput(parseOrUndefined(flags.input, parseKeepingDigits)),
    debug: terminal.debugging,
  };
}

export function checkedInput(input: unknown): unknown {
  if ([input].flat().every((answer) => isObject(answer) || answer === "decline")) return input;
  throw new Failure("usage", `An input is a JSON object such as '{"name":"Ada"}', '"decline"', or an array of those.`);
}

import { jsonTextOf } from "../json/scan.ts";
import { formatJson } from "./json.ts";
import { printableJson } from "./printable.ts";
import type { Terminal } from "./terminal.ts";

/** Prints a value of our own as `--format json` prints a result. */
export function printJson(terminal: Terminal, value: unknown, pretty = false): Promise<void> {
  const { stdoutIsTty, maxLine } = terminal;
  const json = jsonTextOf(value);
  return terminal.write(
    formatJson(stdoutIsTty ? printableJson(json) : json, { maxLine, pretty: pretty || stdoutIsTty }),
  );
}

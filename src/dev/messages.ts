import { type ConsolaInstance, createConsola } from "consola/core";
import { printable } from "../output/printable.ts";
import type { Style, Terminal } from "../output/terminal.ts";

const MARKS: Record<string, [mark: string, style: Style]> = {
  start: ["…", "dim"],
  success: ["✔", "green"],
  warn: ["!", "yellow"],
  error: ["✘", "red"],
};

/** Progress and remarks for the developer, on stderr and within the line budget. */
export function createMessages(terminal: Terminal): ConsolaInstance {
  return createConsola({
    level: Number.POSITIVE_INFINITY,
    throttle: 0,
    reporters: [
      {
        log({ type, args }) {
          const [mark, style] = MARKS[type] ?? ["·", "dim"];
          terminal.warnStyled(
            `${terminal.paint(style, mark, "stderr")} ${printable(args.join(" ")).replaceAll("\n", "\n  ")}`,
          );
        },
      },
    ],
  });
}

import { Buffer } from "node:buffer";
import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { DEFAULT_MAX_LINE } from "./budget.ts";
import { printable } from "./printable.ts";
import { ReaderGone, Sink, writeMessage } from "./sink.ts";
import { wrapMessage } from "./wrap.ts";

const STDOUT = 1;
const STDERR = 2;
const LAST_LINES_MS = 300;
const CLEAR_LINE = "\r\x1b[2K";
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof STYLES;

/** The only way to stdout and stderr. */
export class Terminal {
  maxLine: number;
  debugging = false;
  readonly stdoutIsTty: boolean = isatty(STDOUT);
  readonly stderrIsTty: boolean = isatty(STDERR);
  private readonly stdout = new Sink(STDOUT);
  private readonly stderr = new Sink(STDERR);
  private writing: Promise<void> = Promise.resolve();
  private showsStatus = false;

  constructor(maxLine: number) {
    this.maxLine = maxLine;
  }

  /** Writes chunks that a format has already fitted to the budget. Those of concurrent calls never mix. */
  write(chunks: Iterable<Buffer>): Promise<void> {
    this.writing = this.writing.then(async () => {
      this.status("");
      let written: Promise<void> | undefined;
      for (const chunk of chunks) {
        if (written) await written;
        written = this.stdout.write(chunk);
      }
      await written;
    });
    return this.writing;
  }

  print(text: string): Promise<void> {
    return this.printStyled(printable(text));
  }

  /** For text whose parts all went through `paint` or `printable`. */
  printStyled(text: string): Promise<void> {
    return this.write([wrapMessage(text, this.maxLine)]);
  }

  warn(text: string): void {
    this.warnStyled(printable(text));
  }

  /** For a text that may be more than stderr's reader takes at once. */
  async warnAtLength(text: string): Promise<void> {
    this.status("");
    await this.stderr.write(wrapMessage(printable(text), this.maxLine)).catch((error: unknown) => {
      if (!(error instanceof ReaderGone)) throw error;
    });
  }

  warnStyled(text: string): void {
    this.status("");
    writeMessage(STDERR, wrapMessage(text, this.maxLine));
  }

  debug(text: string): void {
    if (this.debugging) this.warn(`[debug] ${text}`);
  }

  paint(style: Style, text: string, stream: "stdout" | "stderr" = "stdout"): string {
    const isTty = stream === "stdout" ? this.stdoutIsTty : this.stderrIsTty;
    const coloured = isTty && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    return coloured ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m` : printable(text);
  }

  /** One line on a terminal's stderr that the next output replaces. An empty one clears it. */
  status(text: string): void {
    if (text === "" ? !this.showsStatus : !this.stderrIsTty || process.env.TERM === "dumb") return;
    this.showsStatus = text !== "";
    // Line wrap is off while it is drawn, so that a narrow terminal cannot make it two lines.
    const line = this.showsStatus ? `\x1b[?7l${printable(text).replaceAll("\n", " ").slice(0, 100)}\x1b[?7h` : "";
    writeMessage(STDERR, Buffer.from(CLEAR_LINE + line));
  }

  /** After a signal, last lines get a moment to go out, and then a stalled reader no longer holds up the exit. */
  abandonOutputSoon(reason: unknown, drainMs: number): void {
    for (const sink of [this.stdout, this.stderr]) setTimeout(() => sink.abandon(reason), drainMs + LAST_LINES_MS);
  }

  /** Lets a reader such as jq finish while servers are still shutting down. */
  endOutput(): void {
    this.status("");
    if (!this.stdoutIsTty) closeSync(STDOUT);
  }
}

export function createTerminal(maxLine = DEFAULT_MAX_LINE): Terminal {
  return new Terminal(maxLine);
}

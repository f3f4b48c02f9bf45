import { Buffer } from "node:buffer";
import type { FailureCode } from "../../failure.ts";
import { cutPoint } from "../../json/strings.ts";
import { MIB } from "../../limits.ts";
import { printable } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";

export interface AuditEntry {
  /** As the caller gave it. A request that is refused unread has none. */
  alias: string | undefined;
  outcome: "ok" | "cancelled" | "refused" | FailureCode;
  args?: string;
}

export interface AuditSettings {
  withArguments: boolean;
  stream: "stdout" | "stderr";
}

/** With this much unwritten, calls wait for the reader, so that no line is lost and memory stays bounded. */
const BACKLOG_CHARACTERS = MIB;
const LONGEST_ALIAS_BYTES = 256;
const ELLIPSIS_BYTES = Buffer.byteLength("…");

/** Writes one line of JSON for each call. */
export class Audit {
  private readonly terminal: Terminal;
  private readonly withArguments: boolean;
  private stream: AuditSettings["stream"];
  private backlog = "";
  private writing: Promise<void> | undefined;

  constructor(terminal: Terminal, { withArguments, stream }: AuditSettings) {
    this.terminal = terminal;
    this.withArguments = withArguments;
    this.stream = stream;
  }

  record(entry: AuditEntry, durationMs: number): Promise<void> | undefined {
    const shown = this.withArguments ? entry : { ...entry, args: undefined };
    this.backlog += `${auditLine(shown, new Date(), durationMs, this.terminal.maxLine)}\n`;
    this.writing ??= this.writeBacklog();
    return this.backlog.length > BACKLOG_CHARACTERS ? this.writing : undefined;
  }

  async flush(): Promise<void> {
    await this.writing;
  }

  private async writeBacklog(): Promise<void> {
    // The reply goes out first.
    await new Promise((resolve) => setImmediate(resolve));
    while (this.backlog !== "") {
      const lines = this.backlog;
      this.backlog = "";
      if (this.stream === "stdout") await this.terminal.write([Buffer.from(lines)]).catch(() => this.leaveStdout());
      if (this.stream === "stderr") this.terminal.warnStyled(lines);
    }
    this.writing = undefined;
  }

  private leaveStdout(): void {
    this.stream = "stderr";
    this.terminal.warn("tmcp-dev: stdout takes no more, so audit lines go to stderr.");
  }
}

/** One JSON object within the budget. Arguments that do not fit give way to the start of their text. */
export function auditLine(
  { alias, outcome, args }: AuditEntry,
  time: Date,
  durationMs: number,
  budget: number,
): string {
  const name = alias === undefined ? null : literalWithin(alias, Math.min(LONGEST_ALIAS_BYTES, Math.floor(budget / 4)));
  const duration = Math.round(durationMs * 10) / 10;
  const head = `{"time":"${time.toISOString()}","alias":${name},"outcome":"${outcome}","duration_ms":${duration}`;
  if (args === undefined) return `${head}}`;
  const whole = args.length <= budget ? `${head},"arguments":${printable(args)}}` : undefined;
  if (whole !== undefined && Buffer.byteLength(whole) <= budget) return whole;
  const opening = `${head},"arguments_start":`;
  return `${opening}${literalWithin(args, budget - Buffer.byteLength(opening) - "}".length)}}`;
}

function literalWithin(text: string, size: number): string {
  const literal = Buffer.from(printable(JSON.stringify(text.slice(0, size))));
  if (literal.length <= size) return literal.toString();
  const end = cutPoint(literal, 1, literal.length - 1, size - '""'.length - ELLIPSIS_BYTES);
  return `${literal.toString("utf8", 0, end)}…"`;
}

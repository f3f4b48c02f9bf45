import type { Buffer } from "node:buffer";
import type { CallEvent, LiveEvent, ResultEvent } from "../client/events.ts";
import type { Failure } from "../failure.ts";
import { abridge, printable } from "./printable.ts";
import { type Format, type Layout, loadNdjson, render } from "./result.ts";
import type { Terminal } from "./terminal.ts";

export interface Presentation {
  format: Format;
  layout: Layout;
  maxBytes: number | undefined;
}

const QUIET_LEVELS = ["debug", "info", "notice"];
/** A call that ends sooner needs no progress line. */
const STATUS_INTERVAL_MS = 1000;
/** Room that live events leave for a preview under `--max-bytes`. */
const PREVIEW_BYTES = 512;

/** Writes a call's events as they come, and says whether the result is an error. */
export async function present(
  events: AsyncIterable<CallEvent>,
  title: string,
  terminal: Terminal,
  { format, layout, maxBytes }: Presentation,
): Promise<boolean> {
  const status = terminal.stderrIsTty && format !== "ndjson" ? showStatus(terminal, title) : undefined;
  let room = maxBytes ?? Number.POSITIVE_INFINITY;
  let isError = false;
  try {
    for await (const event of events) {
      if (event.type === "debug") terminal.debug(event.message);
      else if (event.type === "warning") terminal.warn(`tmcp: ${event.message}`);
      else if (event.type === "result") {
        status?.stop();
        isError = event.isError;
        await writeResult(event, terminal, { format, layout, maxBytes: maxBytes && room });
      } else if (format === "ndjson") {
        const lines = await liveLines(event, layout);
        if (lines.length > room - PREVIEW_BYTES) terminal.warn(lines.toString());
        else {
          room -= lines.length;
          await terminal.write([lines]);
        }
      } else if (event.type === "progress") status?.update(event);
      else if (QUIET_LEVELS.includes(event.level)) terminal.debug(`${event.level}: ${event.message}`);
      else terminal.warn(`${title}: ${event.level}: ${event.message}`);
    }
  } finally {
    status?.stop();
  }
  return isError;
}

/** In NDJSON a failure is also the last event. */
export async function presentFailure(
  failure: Failure,
  terminal: Terminal,
  { format, layout, maxBytes = Number.POSITIVE_INFINITY }: Presentation,
): Promise<void> {
  if (format !== "ndjson") return;
  // The whole message is on stderr too, so here it may be cut to fit.
  for (let message = failure.fullMessage; ; message = abridge(message, message.length >> 1)) {
    const lines = await eventLines({ type: "error", code: failure.code }, message, layout);
    if (lines.length <= maxBytes || message.length < 4) return terminal.write([lines]);
  }
}

async function writeResult(
  result: ResultEvent,
  terminal: Terminal,
  { format, layout, maxBytes }: Presentation,
): Promise<void> {
  const rendering = await render(result, format, layout.forTerminal);
  await terminal.write(
    maxBytes === undefined
      ? rendering.chunks(layout)
      : await (await import("./preview.ts")).withinMaxBytes({ result, rendering, format, layout, maxBytes }),
  );
  for (const note of rendering.notes) await terminal.warnAtLength(`tmcp: ${note}`);
}

function liveLines(event: Extract<LiveEvent, { type: "log" | "progress" }>, layout: Layout): Promise<Buffer> {
  const fields = event.type === "log" ? { level: event.level } : { progress: event.progress, total: event.total };
  return eventLines({ type: event.type, ...fields }, event.message, layout);
}

async function eventLines(
  fields: Record<string, unknown>,
  message: string | undefined,
  layout: Layout,
): Promise<Buffer> {
  const { formatEvent } = await loadNdjson();
  return formatEvent(fields, message && layout.forTerminal ? printable(message) : message, layout);
}

type Progress = Extract<LiveEvent, { type: "progress" }>;

function showStatus(terminal: Terminal, title: string): { update(event: Progress): void; stop(): void } {
  const startedAt = Date.now();
  let news = "";
  const draw = (): void => terminal.status(`${title} ${Math.round((Date.now() - startedAt) / 1000)} s ${news}`);
  const timer = setInterval(draw, STATUS_INTERVAL_MS);
  return {
    update({ progress, total, message = "" }) {
      news = `${total ? `${progress}/${total}` : progress} ${message}`;
      draw();
    },
    stop() {
      clearInterval(timer);
      terminal.status("");
    },
  };
}

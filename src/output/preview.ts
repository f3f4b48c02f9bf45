import { Buffer } from "node:buffer";
import type { ResultEvent } from "../client/events.ts";
import { jsonTextOf } from "../json/scan.ts";
import { NO_BUDGET } from "./budget.ts";
import { savePrivately } from "./files.ts";
import { abridge } from "./printable.ts";
import { type Format, type Layout, type Rendering, render } from "./result.ts";
import { collect } from "./wrap.ts";

const PLAIN: Layout = { maxLine: NO_BUDGET, pretty: false, forTerminal: false };
const NOTE_CHARACTERS = 160;

interface Limited {
  result: ResultEvent;
  rendering: Rendering;
  format: Format;
  layout: Layout;
  maxBytes: number;
}

/** The output if it fits in `maxBytes`. Otherwise the whole result goes to a file, and this is a preview that names it. */
export async function withinMaxBytes({
  result,
  rendering,
  format,
  layout,
  maxBytes,
}: Limited): Promise<Iterable<Buffer>> {
  const head = firstBytes(rendering.chunks(layout), maxBytes + 1);
  const notesSize = rendering.notes.reduce((size, note) => size + Buffer.byteLength(note), 0);
  // What a format leaves out of stdout is in its notes, or only named there, and an agent reads stderr too.
  if (notesSize > 0 && head.length + notesSize > maxBytes) await moveNotesToFile(result, rendering);
  if (head.length <= maxBytes) return [head];
  const whole = format === "ndjson" ? await render(result, "json", false) : rendering;
  const saved = savePrivately(whole.chunks(PLAIN), whole.extension);
  if (saved.path === undefined) {
    rendering.notes.push(`The whole result is printed despite --max-bytes, because ${saved.problem}.`);
    return rendering.chunks(layout);
  }
  const start = firstBytes(whole.chunks(PLAIN), maxBytes);
  for (let size = start.length; ; ) {
    // Streaming mode holds back a character that the cut has split.
    const preview = new TextDecoder().decode(start.subarray(0, size), { stream: true });
    const value =
      format === "text"
        ? {
            content: [
              { type: "text", text: `${preview}\n[Cut short. All ${saved.size} bytes are in ${saved.path} ]\n` },
            ],
          }
        : { truncated: true, file: saved.path, bytes: saved.size, preview };
    const shown = await render(
      { ...result, json: jsonTextOf(value) },
      format === "data" ? "json" : format,
      layout.forTerminal,
    );
    const output = collect(shown.chunks(layout));
    if (output.length <= maxBytes || size === 0) return [output];
    size = Math.max(0, Math.min(size - 8, Math.floor((size * maxBytes) / output.length)));
  }
}

async function moveNotesToFile(result: ResultEvent, { notes }: Rendering): Promise<void> {
  const { path } = savePrivately((await render(result, "json", false)).chunks(PLAIN), "json");
  if (path === undefined) return;
  const shortened = abridge(notes.splice(0).join("\n"), NOTE_CHARACTERS);
  notes.push(`${shortened}\nThe whole MCP result is in ${path}`);
}

function firstBytes(chunks: Iterable<Buffer>, size: number): Buffer {
  const taken: Buffer[] = [];
  let missing = size;
  for (const chunk of chunks) {
    taken.push(Buffer.from(chunk.subarray(0, missing)));
    missing -= chunk.length;
    if (missing <= 0) break;
  }
  return Buffer.concat(taken);
}

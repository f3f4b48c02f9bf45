import type { Buffer } from "node:buffer";
import type { ResultEvent } from "../client/events.ts";
import { formatJson } from "./json.ts";
import { printableJson } from "./printable.ts";

export const FORMATS = ["json", "ndjson", "data", "text"] as const;
export type Format = (typeof FORMATS)[number];

export interface Layout {
  maxLine: number;
  pretty: boolean;
  /** Control characters must not go out raw. */
  forTerminal: boolean;
  /** The JSON of the id that each event of a batch carries. */
  id?: string;
}

/** A result in one format. It can be laid out more than once, since `--max-bytes` first has to see how long it is. */
export interface Rendering {
  extension: string;
  /** For stderr: what the format leaves out of stdout. */
  notes: string[];
  chunks(layout: Layout): Iterable<Buffer>;
}

let ndjson: Promise<typeof import("./ndjson.ts")> | undefined;

/** Importing it again for each event would show in a batch. */
export function loadNdjson(): Promise<typeof import("./ndjson.ts")> {
  ndjson ??= import("./ndjson.ts");
  return ndjson;
}

export async function render(
  { json: raw, isError }: ResultEvent,
  format: Format,
  forTerminal: boolean,
): Promise<Rendering> {
  if (format === "data") return (await import("./data.ts")).renderData(raw);
  const json = forTerminal ? printableJson(raw) : raw;
  if (format === "text") return (await import("./text.ts")).renderText(json);
  if (format === "json") return { extension: "json", notes: [], chunks: (layout) => formatJson(json, layout) };
  const { formatResultEvents } = await loadNdjson();
  return { extension: "json", notes: [], chunks: (layout) => formatResultEvents(json, isError, layout) };
}

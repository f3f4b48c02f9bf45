import type { Buffer } from "node:buffer";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { systemCode } from "../failure.ts";
import type { Span } from "../json/navigate.ts";
import { decodeString } from "../json/strings.ts";
import { decodeBase64, NotBase64Error } from "./base64.ts";

/** Our own list, so that a server cannot choose a file's name. */
const EXTENSIONS = new Map(
  Object.entries({
    ...{ "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp", "image/svg+xml": "svg" },
    ...{ "audio/wav": "wav", "audio/x-wav": "wav", "audio/mpeg": "mp3", "audio/ogg": "ogg", "audio/flac": "flac" },
    ...{ "application/pdf": "pdf", "application/json": "json", "application/zip": "zip", "application/gzip": "gz" },
    ...{ "text/plain": "txt", "text/csv": "csv" },
  }),
);

export type Saved = { path: string; size: number } | { path?: undefined; problem: string };

let folder: string | undefined;
let filesSaved = 0;

/** Saves to a new file that only the user can read. A sandbox may forbid that, which is no error. */
export function savePrivately(chunks: Iterable<Buffer>, extension: string): Saved {
  let path: string | undefined;
  let descriptor: number | undefined;
  try {
    folder ??= mkdtempSync(resolve(tmpdir(), "tmcp-"));
    path = join(folder, `${++filesSaved}.${extension}`);
    descriptor = openSync(path, "wx", 0o600);
    let size = 0;
    for (const chunk of chunks) {
      writeFileSync(descriptor, chunk);
      size += chunk.length;
    }
    return { path, size };
  } catch (error) {
    if (path) rmSync(path, { force: true });
    const code = systemCode(error);
    if (code === undefined) throw error;
    return { problem: `no file can be written in ${tmpdir()} (${code})` };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function saveBinary(bytes: Buffer, literal: Span, mimeType: string | undefined): Saved {
  const extension = EXTENSIONS.get(mimeType?.split(";")[0]?.trim().toLowerCase() ?? "") ?? "bin";
  try {
    return savePrivately(decodeBase64(decodeString(bytes, literal)), extension);
  } catch (error) {
    if (error instanceof NotBase64Error) return { problem: "its data is not Base64" };
    throw error;
  }
}

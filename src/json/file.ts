import { Buffer, isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import stripJsonComments from "strip-json-comments";
import { Failure, messageOf, systemCode } from "../failure.ts";
import { MAX_FILE_BYTES, MIB } from "../limits.ts";
import { JsonSyntaxError, scanJson } from "./scan.ts";
import { parseOrUndefined } from "./values.ts";

/** The bytes of a settings file, which are UTF-8, or undefined when there is no such file. */
export function readSettingsFile(path: string): Buffer | undefined {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) {
      throw new Error(`it is larger than the limit of ${MAX_FILE_BYTES / MIB} MiB`);
    }
    const bytes = readFileSync(path);
    if (isUtf8(bytes)) return bytes;
    throw new Error("it is not UTF-8 text; save it as UTF-8");
  } catch (error) {
    const code = systemCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new Failure("setup", `Cannot read ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

export function readTextFile(path: string): string | undefined {
  const bytes = readSettingsFile(path);
  return bytes && textOf(bytes);
}

export function textOf(bytes: Buffer): string {
  return new TextDecoder().decode(bytes);
}

/** Parses JSON that a person may have edited: comments and trailing commas pass, and an empty file is `{}`. */
export function parseEditedJson(text: string, path: string): unknown {
  const strict = parseOrUndefined(text);
  if (strict !== undefined) return strict;
  const plain = stripJsonComments(text, { trailingCommas: true });
  if (plain.trim() === "") return {};
  const bytes = Buffer.from(plain);
  try {
    scanJson(bytes);
  } catch (error) {
    const advice = /^<{7} /m.test(text) ? "Resolve its merge conflict" : "Correct the file";
    throw new Failure("setup", `${path} is not valid JSON: ${describeJsonError(error, bytes)}. ${advice}.`);
  }
  return JSON.parse(plain);
}

/** Says where the text goes wrong without quoting it, since it may hold a secret. */
export function describeJsonError(error: unknown, bytes: Buffer): string {
  if (!(error instanceof JsonSyntaxError)) return messageOf(error);
  const before = bytes.toString("utf8", 0, error.offset);
  const line = before.split("\n").length;
  return `${error.message} at line ${line}, column ${before.length - before.lastIndexOf("\n")}`;
}

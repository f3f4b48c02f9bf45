import { Buffer } from "node:buffer";
import { type JsonText, scanJson } from "../json/scan.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;
/** JSON already escapes the others. */
const CONTROL_ALLOWED_IN_JSON = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function asEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Shows control characters as escapes, so that a server's text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(CONTROL, asEscape);
}

export function printableJson(json: JsonText): JsonText {
  const text = json.bytes.toString();
  const escaped = text.replace(CONTROL_ALLOWED_IN_JSON, asEscape);
  return escaped === text ? json : scanJson(Buffer.from(escaped));
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " ").trim());
}

/** Cuts to at most `length` characters, at a word where it can. */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "");
  const word = head.lastIndexOf(" ");
  return `${word > length / 2 ? head.slice(0, word) : head}…`;
}

/** The start of a text, ending between words so that no secret is cut in two and goes unrecognised. */
export function excerpt(bytes: Buffer, size: number): string {
  const text = bytes.toString("utf8", 0, size).trim();
  return bytes.length <= size ? text : `${text.slice(0, Math.max(0, text.lastIndexOf(" ")))} …`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

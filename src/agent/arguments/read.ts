import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import { runtime } from "#runtime";
import { Failure, messageOf, systemCode } from "../../failure.ts";
import { describeJsonError } from "../../json/file.ts";
import { objectText, withoutByteOrderMark } from "../../json/object-text.ts";
import { JsonTooDeepError } from "../../json/scan.ts";
import type { Tool } from "../../manifest/types.ts";
import { Shape } from "../../schema/shape.ts";
import { exampleLine } from "../../schema/signature.ts";
import { MessageTooLargeError, readWhole } from "../../streams/message-buffer.ts";
import { unlessAborted } from "../../streams/waiting.ts";

const PAIR = /^[^={["'][^=]*=/;

/** The JSON text of a call's arguments, from whichever form they were given in. */
export async function readArguments(words: string[], tool: Tool, signal: AbortSignal): Promise<string> {
  const [first] = words;
  if (first === undefined) return "{}";
  const isFile = first.startsWith("@") && !Shape.of(tool.parameters).propertyNames.includes(first.split("=")[0] ?? "");
  if (words.length === 1 && (first === "-" || isFile)) {
    const source = first === "-" ? "stdin" : first.slice(1);
    const bytes = await unlessAborted(readSource(first, source), signal);
    return parseArguments(withoutByteOrderMark(bytes), `The arguments in ${source}`, tool);
  }
  if (words.every((word) => PAIR.test(word)))
    return (await import("./pairs.ts")).pairsToJson(words, Shape.of(tool.parameters));
  if (words.length === 1 && /^\s*[{["']/.test(first)) {
    return parseArguments(Buffer.from(first), "The arguments", tool, quotingHint(words));
  }
  const problem = "Arguments are one JSON object, key=value pairs, @file or - for stdin.";
  throw new Failure("usage", `${problem}${quotingHint(words)}${exampleLine(tool)}`);
}

export function parseArguments(bytes: Buffer, subject: string, tool: Tool, hint = ""): string {
  try {
    return objectText(bytes);
  } catch (error) {
    if (error instanceof JsonTooDeepError) throw new Failure("setup", `${subject} were not sent: ${error.message}.`);
    throw new Failure(
      "usage",
      `${subject} are not a JSON object: ${describeJsonError(error, bytes)}.${hint}${exampleLine(tool)}`,
    );
  }
}

async function readSource(word: string, source: string): Promise<Buffer> {
  try {
    return await readWhole(word === "-" ? runtime.stdin() : createReadStream(source, { highWaterMark: 1024 * 1024 }));
  } catch (error) {
    if (error instanceof MessageTooLargeError)
      throw new Failure("setup", `The arguments were not sent: ${error.message}.`);
    const reason = systemCode(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new Failure("usage", `Cannot read the arguments from ${source}: ${reason}.`);
  }
}

/** What is left of JSON after a shell has had its way shows which quotes were missing. */
function quotingHint(words: string[]): string {
  const text = words.join(" ");
  const inSingleQuotes = "Put the whole object in single quotes, or pass it on stdin with -.";
  if (/[“”‘’]/.test(text)) return " It has curly quotes; JSON needs straight double ones.";
  if (/^\s*\{\s*'/.test(text)) return " JSON needs double quotes inside, and the shell single ones around.";
  if (/^\s*['"]\s*\{|^\s*\{\s*\\"/.test(text))
    return " It is quoted twice; one pair of single quotes around it is enough.";
  if (/^\s*\{\s*[\w$]|^\w+:/.test(text)) return ` The shell seems to have removed its double quotes. ${inSingleQuotes}`;
  if (words.length === 1) return "";
  if (text.startsWith("{")) return ` The shell split the JSON into ${words.length} words. ${inSingleQuotes}`;
  return PAIR.test(text) ? " Put quotes around a pair whose value has spaces: 'key=two words'." : "";
}

import { type Buffer, isUtf8 } from "node:buffer";
import { Failure } from "../../failure.ts";
import { OPEN_OBJECT, QUOTE } from "../../json/bytes.ts";
import { describeJsonError } from "../../json/file.ts";
import { members, parseSpan, type Span, slice } from "../../json/navigate.ts";
import { withoutByteOrderMark } from "../../json/object-text.ts";
import { JsonTooDeepError, scanJson } from "../../json/scan.ts";
import { parseKeepingDigits } from "../../json/values.ts";
import { printable } from "../../output/printable.ts";
import { checkedInput } from "./options.ts";

const FORM = '{"id":…,"tool":…,"args":{…}}';
const KEYS = ["id", "tool", "args", "input"];
const LONGEST_ID = 256;

export interface BatchLine {
  /** As JSON text, so that a long number comes back with its digits. */
  id: string;
  /** Throws if the line is not a call. */
  call(): { alias: string; args: Buffer | undefined; input: unknown };
}

/** Reads one line of a batch. Even a bad line has an id, so that its error can be told from the others. */
export function readBatchLine(line: Buffer, number: number, maxLine: number): BatchLine {
  let id = String(number);
  const bad = (problem: string, code: "usage" | "setup" = "usage"): BatchLine => ({
    id,
    call() {
      throw new Failure(code, `Line ${number} of the batch ${problem}. A line is ${FORM}.`);
    },
  });
  let bytes = withoutByteOrderMark(line);
  if (!isUtf8(bytes)) return bad("is not UTF-8 text");
  try {
    bytes = scanJson(bytes, { envelopeLevels: 1 }).bytes;
  } catch (error) {
    const reason = describeJsonError(error, bytes).replace("line 1, ", "");
    return error instanceof JsonTooDeepError ? bad(`was not sent: ${reason}`, "setup") : bad(`is not JSON: ${reason}`);
  }
  if (bytes[0] !== OPEN_OBJECT) return bad("is not an object");
  const fields = members(bytes, 0);
  const given = (key: string): Span | undefined => {
    const span = fields.get(key);
    return span && bytes[span.start] !== "n".charCodeAt(0) ? span : undefined;
  };

  const idSpan = given("id");
  if (idSpan) {
    const text = printable(slice(bytes, idSpan).toString());
    const longest = Math.min(LONGEST_ID, maxLine >> 2);
    if (!/^["\d-]/.test(text) || new TextEncoder().encode(text).length > longest) {
      return bad(`has an id that is not a number or a string of at most ${longest - 2} bytes`);
    }
    id = text;
  }
  // A misspelt "args" must not run the tool with no arguments.
  const stranger = [...fields.keys()].find((key) => !KEYS.includes(key));
  if (stranger !== undefined) return bad(`has the unknown key "${stranger}"`);
  const [tool, args, input] = [given("tool"), given("args"), given("input")];
  if (!tool || bytes[tool.start] !== QUOTE) return bad('needs an alias as its "tool"');
  return {
    id,
    call: () => ({
      alias: parseSpan(bytes, tool) as string,
      args: args && slice(bytes, args),
      input: input && checkedInput(parseKeepingDigits(slice(bytes, input).toString())),
    }),
  };
}

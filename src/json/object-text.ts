import { Buffer, isUtf8 } from "node:buffer";
import { OPEN_OBJECT } from "./bytes.ts";
import { JsonSyntaxError, scanJson } from "./scan.ts";
import { onOneLine } from "./strings.ts";

const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

export function withoutByteOrderMark(bytes: Buffer): Buffer {
  return bytes[0] === BYTE_ORDER_MARK[0] && bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? bytes.subarray(3) : bytes;
}

/** Checks that the bytes are one JSON object, and gives its text on one line with every digit kept. */
export function objectText(source: Buffer): string {
  if (!isUtf8(source)) throw new Error("it is not UTF-8 text");
  const { bytes } = scanJson(source);
  if (bytes[0] !== OPEN_OBJECT) throw new JsonSyntaxError("an object in braces", 0);
  return onOneLine(bytes).toString();
}

import { Buffer } from "node:buffer";

export class NotBase64Error extends Error {}

const STRAY = /[^\w+/-]/;

/** Decodes either alphabet, with or without white space and padding. It throws where a decoder would skip or stop. */
export function* decodeBase64(pieces: Iterable<Buffer>): Generator<Buffer> {
  let rest = "";
  for (const piece of pieces) {
    const raw = rest + piece.toString("latin1");
    const text = STRAY.test(raw) ? withoutSpace(raw) : raw;
    // The last group waits, so that padding is seen together with whatever follows it.
    const whole = Math.max(0, (text.length - 3) & ~3);
    rest = text.slice(whole);
    yield Buffer.from(text.slice(0, whole), "base64");
  }
  if (rest.replaceAll("=", "").length % 4 === 1) throw new NotBase64Error();
  yield Buffer.from(rest, "base64");
}

function withoutSpace(raw: string): string {
  const text = raw.replace(/[ \t\r\n]+/g, "");
  const stray = text.search(STRAY);
  if (stray >= 0 && !/^==?$/.test(text.slice(stray))) throw new NotBase64Error();
  return text;
}

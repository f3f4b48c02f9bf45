import type { Buffer } from "node:buffer";
import { NEWLINE } from "../json/bytes.ts";
import { asBuffer, MessageBuffer } from "./message-buffer.ts";

/** Splits chunks at newlines, in time linear in their size however long a line is. */
export class LineSplitter {
  private readonly partial = new MessageBuffer();

  push(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.partial.append(chunk.subarray(start, end));
      lines.push(this.partial.take());
      start = end + 1;
    }
    if (start < chunk.length) this.partial.append(chunk.subarray(start));
    return lines;
  }

  /** What came after the last newline. */
  rest(): Buffer {
    return this.partial.take();
  }
}

/** The lines of a stream, as many at a time as have arrived. The last needs no newline. */
export async function* readLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer[]> {
  const splitter = new LineSplitter();
  for await (const chunk of chunks) {
    const lines = splitter.push(asBuffer(chunk));
    if (lines.length > 0) yield lines;
  }
  const rest = splitter.rest();
  if (rest.length > 0) yield [rest];
}

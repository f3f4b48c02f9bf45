export interface Line {
  text: string;
  /** The line went on past the limit, and `text` is only its start. */
  isCut: boolean;
}

/** Splits text at newlines in linear time, holding at most `maxLength` characters between chunks. */
export async function* readLines(chunks: AsyncIterable<string>, maxLength: number): AsyncGenerator<Line> {
  let line: Line = { text: "", isCut: false };
  for await (const chunk of chunks) {
    for (const [index, piece] of chunk.split("\n").entries()) {
      if (index > 0) {
        yield line;
        line = { text: "", isCut: false };
      }
      const room = maxLength - line.text.length;
      line.text += piece.slice(0, room);
      line.isCut ||= piece.length > room;
    }
  }
  if (line.text || line.isCut) yield line;
}

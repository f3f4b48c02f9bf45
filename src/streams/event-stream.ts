import { Buffer } from "node:buffer";
import { COLON, NEWLINE, RETURN, SPACE } from "../json/bytes.ts";
import { LineSplitter } from "./lines.ts";
import { MessageBuffer } from "./message-buffer.ts";

export interface ServerSentEvent {
  name: string;
  data: Buffer;
}

const LINE_BREAK = Buffer.from("\n");
/** The longest field name that counts, after a byte order mark. */
const FIELD_BYTES = 8;

/** Parses `text/event-stream` as the HTML standard says, keeping each event's data as bytes. */
export class EventStreamParser {
  /** The id of the last complete event, from which a broken stream can be resumed. */
  lastEventId: string | undefined;
  retryMs: number | undefined;
  private readonly splitter = new LineSplitter();
  private readonly data = new MessageBuffer();
  private name = "";
  private id: string | undefined;
  private hasData = false;
  private afterReturn = false;

  push(chunk: Buffer): ServerSentEvent[] {
    const events: ServerSentEvent[] = [];
    if (chunk.length === 0) return events;
    let start = this.afterReturn && chunk[0] === NEWLINE ? 1 : 0;
    // A line may also end in a carriage return, alone or before a newline.
    for (let end = chunk.indexOf(RETURN, start); end >= 0; end = chunk.indexOf(RETURN, start)) {
      for (const line of this.splitter.push(chunk.subarray(start, end))) this.line(line, events);
      this.line(this.splitter.rest(), events);
      start = chunk[end + 1] === NEWLINE ? end + 2 : end + 1;
    }
    for (const line of this.splitter.push(chunk.subarray(start))) this.line(line, events);
    this.afterReturn = chunk[chunk.length - 1] === RETURN;
    return events;
  }

  private line(line: Buffer, events: ServerSentEvent[]): void {
    if (line.length === 0) {
      this.lastEventId = this.id ?? this.lastEventId;
      if (this.hasData) events.push({ name: this.name || "message", data: this.data.take() });
      this.name = "";
      this.hasData = false;
      return;
    }
    const colon = line.subarray(0, FIELD_BYTES + 1).indexOf(COLON);
    const fieldEnd = colon < 0 ? line.length : colon;
    if (fieldEnd > FIELD_BYTES) return;
    const field = line.toString("utf8", 0, fieldEnd).replace("\uFEFF", "");
    const value = line.subarray(line[fieldEnd + 1] === SPACE ? fieldEnd + 2 : fieldEnd + 1);
    if (field === "data") {
      if (this.hasData) this.data.append(LINE_BREAK);
      this.data.append(value);
      this.hasData = true;
    } else if (field === "event") this.name = value.toString();
    else if (field === "id" && !value.includes(0)) this.id = value.toString();
    else if (field === "retry" && /^\d+$/.test(value.toString())) this.retryMs = Number(value.toString());
  }
}

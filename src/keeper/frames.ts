import { Buffer } from "node:buffer";
import type { CallRequest, LiveEvent } from "../client/events.ts";
import type { FailureCode } from "../failure.ts";
import { NEWLINE } from "../json/bytes.ts";
import type { JsonText } from "../json/scan.ts";
import { parseKeepingDigits } from "../json/values.ts";
import type { Socket } from "../runtime/types.ts";
import { MessageBuffer } from "../streams/message-buffer.ts";

export interface KeeperStatus {
  pid: number;
  project: string;
  server: string;
  /** The file of the login that it would use. */
  login: string | undefined;
  calls: number;
  running: number;
  idleSeconds: number;
}

/** A call's body is its arguments. */
export type Order =
  | ({ type: "call"; alias: string; keepAliveMs: number } & Omit<CallRequest, "args">)
  | { type: "status" }
  | { type: "stop" }
  /** From a newer keeper of the same server. The answer is `accepted` once this one has ended. */
  | { type: "yield"; always: boolean };

/** `accepted` comes before the call is sent, so a keeper that dies without it has run nothing. A result has a body. */
export type Report =
  | LiveEvent
  | { type: "accepted" }
  | ({ type: "result"; isError: boolean } & Omit<JsonText, "bytes">)
  | { type: "failure"; code: FailureCode; message: string; detail: string | undefined }
  | ({ type: "status" } & KeeperStatus);

export interface Frame<Header> {
  header: Header;
  body: Buffer;
}

const NO_BODY = Buffer.alloc(0);
const JOINED_BYTES = 64 * 1024;

/** A frame is one line of JSON, and then as many bytes as its `size` says. */
export async function writeFrame(socket: Socket, header: Order | Report, body: Buffer = NO_BODY): Promise<void> {
  const line = Buffer.from(`${JSON.stringify({ ...header, size: body.length })}\n`);
  if (body.length <= JOINED_BYTES) return socket.write(body.length === 0 ? line : Buffer.concat([line, body]));
  await socket.write(line);
  await socket.write(body);
}

/** A frame that the stream's end cuts short is dropped. */
export async function* readFrames<Header>(chunks: AsyncIterable<Buffer>): AsyncGenerator<Frame<Header>, undefined> {
  const partial = new MessageBuffer();
  let header: (Header & { size: number }) | undefined;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; ) {
      if (!header) {
        const end = chunk.indexOf(NEWLINE, at);
        partial.append(chunk.subarray(at, end < 0 ? chunk.length : end));
        if (end < 0) break;
        header = parseKeepingDigits(partial.take().toString()) as Header & { size: number };
        if (!Number.isSafeInteger(header.size) || header.size < 0) throw new Error("a frame has no size");
        at = end + 1;
      }
      const piece = chunk.subarray(at, at + header.size - partial.length);
      at += piece.length;
      partial.append(piece);
      if (partial.length < header.size) break;
      yield { header, body: partial.take() };
      header = undefined;
    }
  }
}

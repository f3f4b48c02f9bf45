import { Buffer } from "node:buffer";
import { runtime } from "#runtime";
import { MAX_MESSAGE_BYTES, MIB } from "../limits.ts";

export class MessageTooLargeError extends Error {
  constructor() {
    super(`a message is larger than the limit of ${MAX_MESSAGE_BYTES / MIB} MiB`);
  }
}

const EMPTY = Buffer.alloc(0);
const LARGE_BYTES = 2 * MIB;
const WORTH_RELEASING_BYTES = 16 * 1024;

export function asBuffer(chunk: Uint8Array): Buffer {
  return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
}

/** Gathers one message from its chunks. A message that comes in one chunk is not copied. */
export class MessageBuffer {
  length = 0;
  private bytes: Buffer = EMPTY;

  /** Takes the chunk over: it may be empty afterwards. */
  append(chunk: Buffer): void {
    const length = this.length + chunk.length;
    if (length > MAX_MESSAGE_BYTES) throw new MessageTooLargeError();
    if (this.length === 0) {
      this.bytes = chunk;
    } else {
      if (length > this.bytes.length) this.grow(length);
      this.bytes.set(chunk, this.length);
      if (chunk.length >= WORTH_RELEASING_BYTES && chunk.length === chunk.buffer.byteLength) runtime.release(chunk);
    }
    this.length = length;
  }

  take(): Buffer {
    const message = this.bytes.subarray(0, this.length);
    this.bytes = EMPTY;
    this.length = 0;
    return message;
  }

  /** Pages that are never written cost no memory, so a large message gets all the room at once and is moved no more. */
  private grow(needed: number): void {
    const larger =
      needed > LARGE_BYTES
        ? runtime.allocateLarge(MAX_MESSAGE_BYTES)
        : Buffer.allocUnsafeSlow(Math.min(needed * 8, LARGE_BYTES));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }
}

export async function readWhole(chunks: AsyncIterable<Uint8Array> | null): Promise<Buffer> {
  const message = new MessageBuffer();
  if (chunks) for await (const chunk of chunks) message.append(asBuffer(chunk));
  return message.take();
}

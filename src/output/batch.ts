import { Buffer } from "node:buffer";

/** Output is passed on in pieces of about this size: an `await` for each token would be far too slow. */
const BATCH_BYTES = 256 * 1024;
const INITIAL_BYTES = 1024;
const SHORT_COPY_BYTES = 24;

/**
 * Collects output in two buffers by turns, because fresh pages cost more than the formatting does.
 * A drained chunk stays valid while the next one is made, so that it can be written meanwhile, and no longer.
 */
export class Batch {
  private bytes: Buffer = Buffer.allocUnsafe(INITIAL_BYTES);
  private spare: Buffer = Buffer.allocUnsafe(0);
  private length = 0;
  private sealedUpTo = 0;
  private sealed: Buffer[] = [];

  get full(): boolean {
    return this.length >= BATCH_BYTES || this.sealed.length > 0;
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  ascii(text: string): void {
    this.reserve(text.length);
    for (let index = 0; index < text.length; index++) this.bytes[this.length++] = text.charCodeAt(index);
  }

  copy(source: Buffer, start: number, end: number): void {
    const size = end - start;
    if (size >= BATCH_BYTES) {
      this.sealed.push(this.bytes.subarray(this.sealedUpTo, this.length), source.subarray(start, end));
      this.sealedUpTo = this.length;
      return;
    }
    this.reserve(size);
    if (size > SHORT_COPY_BYTES) source.copy(this.bytes, this.length, start, end);
    else for (let index = 0; index < size; index++) this.bytes[this.length + index] = source[start + index] as number;
    this.length += size;
  }

  *drain(): Generator<Buffer> {
    const chunks = [...this.sealed, this.bytes.subarray(this.sealedUpTo, this.length)];
    this.sealed = [];
    if (this.length > 0) [this.bytes, this.spare] = [this.spare, this.bytes];
    this.length = 0;
    this.sealedUpTo = 0;
    for (const chunk of chunks) if (chunk.length > 0) yield chunk;
  }

  private reserve(size: number): void {
    if (this.length + size <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.bytes.length * 4, this.spare.length, this.length + size));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }
}

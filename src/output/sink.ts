import type { Buffer } from "node:buffer";
import { writeSync } from "node:fs";
import { runtime } from "#runtime";
import { Failure, messageOf, systemCode } from "../failure.ts";

/** The reader closed the pipe, which is no failure. */
export class ReaderGone extends Error {}

/** Nothing more can be printed, so nothing more may run. */
export class OutputFailure extends Failure {}

/** Any pipe takes this much without blocking. More goes through the runtime, which keeps signals handled. */
const UNBLOCKED_BYTES = 16 * 1024;
const MUCH_BYTES = 1024 * 1024;
const RETRY_MS = 1;

/** Writes to a descriptor with back-pressure: a write resolves once the reader has room for all of it. */
export class Sink {
  private readonly descriptor: number;
  private written = 0;
  private abandoned: unknown;
  private interrupt: ((reason: unknown) => void) | undefined;

  constructor(descriptor: number) {
    this.descriptor = descriptor;
  }

  async write(chunk: Buffer): Promise<void> {
    if (this.written < MUCH_BYTES && this.written + chunk.length >= MUCH_BYTES) runtime.widenPipe(this.descriptor);
    this.written += chunk.length;
    for (let offset = 0; offset < chunk.length; ) {
      try {
        offset +=
          this.written <= UNBLOCKED_BYTES
            ? writeSync(this.descriptor, chunk, offset)
            : await this.writeUnlessAbandoned(chunk, offset);
      } catch (error) {
        if (error === this.abandoned) throw error;
        const code = systemCode(error);
        if (code === "EPIPE" || code === "ECONNRESET") throw new ReaderGone();
        if (code !== "EAGAIN") {
          throw new OutputFailure("internal", `Cannot write the output: ${messageOf(error)}. A call may have run.`);
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  /** Stops waiting for a reader that does not read. */
  abandon(reason: unknown): void {
    this.abandoned = reason;
    this.interrupt?.(reason);
  }

  private writeUnlessAbandoned(chunk: Buffer, offset: number): Promise<number> {
    return new Promise((resolve, reject) => {
      if (this.abandoned) return reject(this.abandoned);
      this.interrupt = reject;
      runtime.write(this.descriptor, chunk.subarray(offset)).then(resolve, reject);
    });
  }
}

/** For messages, which must be out before the process ends. One that cannot be written has nowhere else to go. */
export function writeMessage(descriptor: number, message: Buffer): void {
  for (let offset = 0; offset < message.length; ) {
    try {
      offset += writeSync(descriptor, message, offset);
    } catch (error) {
      if (systemCode(error) !== "EAGAIN") return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

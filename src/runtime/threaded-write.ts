import type { Buffer } from "node:buffer";
import { write } from "node:fs";

export function threadedWrite(descriptor: number, bytes: Buffer): Promise<number> {
  return new Promise((resolve, reject) => {
    write(descriptor, bytes, 0, bytes.length, null, (error, size) => (error ? reject(error) : resolve(size)));
  });
}

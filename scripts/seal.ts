import type { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

const NAME = "\0BUN_OPTIONS\0";

const MACH_O = 0xfeedfacf;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const SHA_256 = 2;

/**
 * No build flag stops Bun from taking flags such as --env-file and --cpu-prof from BUN_OPTIONS.
 * This blanks the name that the runtime looks up.
 */
export function seal(path: string): void {
  const bytes = readFileSync(path);
  const found = bytes.indexOf(NAME);
  if (found < 0 || bytes.includes(NAME, found + 1)) {
    throw new Error(`Cannot seal ${path}: this Bun does not have the name BUN_OPTIONS exactly once.`);
  }
  bytes[found + 1] = 0;
  if (bytes.readUInt32LE(0) === MACH_O) signPageAgain(bytes, found + 1);
  writeFileSync(path, bytes);
}

/** An ad hoc signature is only a digest of each page, and macOS kills a program whose page does not match. */
function signPageAgain(bytes: Buffer, offset: number): void {
  const directory = codeDirectory(bytes);
  if (directory[37] !== SHA_256) throw new Error("The signature does not use SHA-256.");
  const pageSize = 2 ** directory.readUInt8(39);
  const page = Math.floor(offset / pageSize);
  const content = bytes.subarray(page * pageSize, (page + 1) * pageSize);
  const digest = createHash("sha256").update(content).digest();
  digest.copy(directory, directory.readUInt32BE(16) + page * digest.length);
}

function codeDirectory(bytes: Buffer): Buffer {
  let command = 32;
  for (let left = bytes.readUInt32LE(16); left > 0; left--, command += bytes.readUInt32LE(command + 4)) {
    if (bytes.readUInt32LE(command) !== LC_CODE_SIGNATURE) continue;
    const signature = bytes.subarray(bytes.readUInt32LE(command + 8));
    const firstBlob = signature.subarray(signature.readUInt32BE(16));
    if (firstBlob.readUInt32BE(0) === CODE_DIRECTORY) return firstBlob;
  }
  throw new Error("The executable has no code signature.");
}

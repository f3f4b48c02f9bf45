import type { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { Failure, messageOf } from "../../failure.ts";

const BLOCK = 512;

/** One file of a .tar.gz. Nothing else in the archive is looked at, so it cannot choose where anything is written. */
export function unpack(archive: Buffer, name: string): Buffer {
  try {
    return findMember(gunzipSync(archive), name);
  } catch (error) {
    throw new Failure("setup", `Cannot unpack ${name}: ${messageOf(error)}. Nothing was changed.`);
  }
}

function findMember(tar: Buffer, name: string): Buffer {
  for (let header = 0; header + BLOCK <= tar.length; ) {
    const size = Number.parseInt(tar.toString("latin1", header + 124, header + 136), 8);
    const start = header + BLOCK;
    if (!(size >= 0 && start + size <= tar.length)) break;
    if (tar.toString("utf8", header, header + 100).split("\0")[0] === name) return tar.subarray(start, start + size);
    header = start + Math.ceil(size / BLOCK) * BLOCK;
  }
  throw new Error("its archive does not hold it");
}

import { sha256 } from "./support.js";

const CPUS = { 1000007: "x64", "100000c": "arm64" };
const LC_CODE_SIGNATURE = 0x1d;
const CS_ADHOC = 0x2;

/** What macOS checks before it runs an executable: its kind, its processor, and the digest of every page. */
export function inspectMachO(bytes) {
  const start = signatureOffset(bytes);
  const blobs = Array.from({ length: bytes.readUInt32BE(start + 8) }, (_, index) =>
    bytes.subarray(start + bytes.readUInt32BE(start + 16 + 8 * index)),
  );
  const directories = blobs.filter((blob) => blob.readUInt32BE(0) === 0xfade0c02);
  return {
    isExecutable: bytes.readUInt32LE(0) === 0xfeedfacf && bytes.readUInt32LE(12) === 2,
    cpu: CPUS[bytes.readUInt32LE(4).toString(16)],
    signatures: directories.map((directory) => ({
      isAdHoc: (directory.readUInt32BE(12) & CS_ADHOC) !== 0,
      coversAll: directory.readUInt32BE(32) === start,
      wrongPages: wrongPages(bytes.subarray(0, start), directory),
    })),
  };
}

function signatureOffset(bytes) {
  const end = 32 + bytes.readUInt32LE(20);
  for (let command = 32; command < end; command += bytes.readUInt32LE(command + 4)) {
    if (bytes.readUInt32LE(command) === LC_CODE_SIGNATURE) return bytes.readUInt32LE(command + 8);
  }
  throw new Error("It is not signed.");
}

function wrongPages(code, directory) {
  const [digests, size] = [directory.subarray(directory.readUInt32BE(16)), 2 ** directory[39]];
  const pages = Array.from({ length: Math.ceil(code.length / size) }, (_, page) => page);
  return pages.filter(
    (page) =>
      sha256(code.subarray(page * size, (page + 1) * size)) !== digests.toString("hex", page * 32, page * 32 + 32),
  );
}

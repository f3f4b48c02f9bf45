import { Buffer } from "node:buffer";

const BLOCK = 512;

export interface Member {
  name: string;
  mode: number;
  content: Uint8Array;
}

/** A .tar.gz with no owner and no times, so that the same files give the same bytes on any system. */
export function archive(members: Member[]): Uint8Array {
  const blocks = members.flatMap((member) => {
    const padding = (BLOCK - (member.content.length % BLOCK)) % BLOCK;
    return [header(member), member.content, Buffer.alloc(padding)];
  });
  return Bun.gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), { library: "libdeflate", level: 9 });
}

function header({ name, mode, content }: Member): Buffer {
  const block = Buffer.alloc(BLOCK);
  const octal = (value: number, width: number): string => `${value.toString(8).padStart(width - 1, "0")}\0`;
  const [user, group, modified] = [octal(0, 8), octal(0, 8), octal(0, 12)];
  const blankChecksum = " ".repeat(8);
  const regularFile = "0";
  block.write(name);
  block.write(octal(mode, 8) + user + group + octal(content.length, 12) + modified + blankChecksum + regularFile, 100);
  block.write("ustar\u000000", 257);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  block.write(octal(checksum, 7), 148);
  return block;
}

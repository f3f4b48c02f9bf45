export const KINDS = ["text", "cjk", "base64", "records"] as const;
export type Kind = (typeof KINDS)[number];

/** A unit that is repeated up to the size. It is far larger than any cache of branch history. */
const UNIT_BYTES = 1_000_000;
const WORDS =
  "the of and request server value returns function config error path with for result line data a to is in".split(" ");

function seededRandom(): (below: number) => number {
  let state = 20270102;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function unitOf(kind: Kind, bytes: number): Buffer {
  const random = seededRandom();
  const words = (count: number): string => Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(" ");
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const pieces: Record<Kind, (index: number) => string> = {
    text: () => escaped(`${words(4 + random(14))}${random(8) === 0 ? ` "${words(2)}"` : ""}.\n`),
    cjk: () =>
      escaped(`${String.fromCodePoint(...Array.from({ length: 10 + random(40) }, () => 0x4e00 + random(3000)))}。\n`),
    base64: () => Buffer.from(Array.from({ length: 48 }, () => random(256))).toString("base64"),
    records: (id) =>
      `${JSON.stringify({ id, title: words(2 + random(6)), open: random(2) === 0, score: random(1e5) / 100, tags: words(random(4)).split(" "), owner: { login: `user${random(1e4)}`, team: null } })},`,
  };
  const parts: string[] = [];
  for (let size = 0; size < Math.min(bytes, UNIT_BYTES); size += Buffer.byteLength(parts.at(-1) ?? ""))
    parts.push(pieces[kind](parts.length));
  return Buffer.from(parts.join(""));
}

/** The JSON of a tool's result of about this many bytes, in parts. */
export function payload(kind: Kind, bytes: number): Buffer[] {
  const [head, tail] = {
    text: ['{"content":[{"type":"text","text":"', '"}]}'],
    cjk: ['{"content":[{"type":"text","text":"', '"}]}'],
    base64: ['{"content":[{"type":"image","mimeType":"image/png","data":"', '"}]}'],
    records: ['{"content":[],"structuredContent":{"rows":[', "null]}}"],
  }[kind] as [string, string];
  const unit = unitOf(kind, bytes);
  const repeats = Math.max(1, Math.round(bytes / unit.length));
  return [Buffer.from(head), ...Array<Buffer>(repeats).fill(unit), Buffer.from(tail)];
}

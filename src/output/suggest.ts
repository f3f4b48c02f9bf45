import { distance } from "fastest-levenshtein";

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The names that a mistyped one most likely means, best first. */
export function nearest(typed: string, names: string[], most = 1): string[] {
  const wanted = plain(typed);
  const scored = names.map((name) => {
    const candidate = plain(name);
    const isPart =
      Math.min(wanted.length, candidate.length) >= 3 && (candidate.includes(wanted) || wanted.includes(candidate));
    const edits = isShuffled(wanted, candidate) && wanted !== candidate ? 1 : distance(wanted, candidate);
    return { name, edits, isNear: isPart || edits <= Math.max(1, Math.floor(wanted.length / 4)) };
  });
  const near = scored.filter(({ isNear }) => isNear).sort((a, b) => a.edits - b.edits);
  return near.slice(0, most).map(({ name }) => name);
}

/** The name that a word can hardly be anything but a misspelling of: `dry_run` for `dryRun`, but not `name` for `names`. */
export function misspelt(typed: string, names: string[]): string | undefined {
  const wanted = plain(typed);
  return nearest(typed, names, names.length).find((name) => {
    const candidate = plain(name);
    const isPart = candidate.includes(wanted) || wanted.includes(candidate);
    return (
      candidate === wanted ||
      (wanted.length >= 3 && isShuffled(wanted, candidate)) ||
      (wanted.length >= 5 && !isPart && distance(wanted, candidate) === 1)
    );
  });
}

function isShuffled(a: string, b: string): boolean {
  return a.length === b.length && [...a].sort().join() === [...b].sort().join();
}

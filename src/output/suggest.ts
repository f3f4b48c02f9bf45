import { distance } from "fastest-levenshtein";

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The names that a mistyped one most likely means, best first. */
export function nearest(typed: string, names: string[], most = 1): string[] {
  const wanted = plain(typed);
  const scored = names.map((name) => {
    const candidate = plain(name);
    const isPart =
      Math.min(wanted.length, candidate.length) >= 3 && (candidate.includes(wanted) || wanted.includes(candidate));
    const isShuffled = wanted.length === candidate.length && [...wanted].sort().join() === [...candidate].sort().join();
    const edits = isShuffled && wanted !== candidate ? 1 : distance(wanted, candidate);
    return { name, edits, isNear: isPart || edits <= Math.max(1, Math.floor(wanted.length / 4)) };
  });
  const near = scored.filter(({ isNear }) => isNear).sort((a, b) => a.edits - b.edits);
  return near.slice(0, most).map(({ name }) => name);
}

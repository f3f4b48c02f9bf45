import { distance } from "fastest-levenshtein";
import MiniSearch from "minisearch";
import type { Tool } from "../../manifest/types.ts";
import { Shape } from "../../schema/shape.ts";

/** Matches far weaker than the best are noise. */
const WEAKEST_SHARE = 0.15;
/** The share of a word's letters that may be wrong. */
const FUZZINESS = 0.2;
const FILLER = new Set("a an and by for from in is it of on or that the this to with".split(" "));
/** These scripts put no space between words, so pairs of characters stand in for them. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

/** The tools that match the words, by name, description, parameters and result, best first. */
export function searchTools(tools: Tool[], words: string[]): Tool[] {
  const query = words.join(" ");
  const index = new MiniSearch<{ id: number }>({
    fields: ["name", "description", "parameters", "returns"],
    tokenize,
    processTerm: termsNear(query),
  });
  const documents = tools.map(({ alias, description, parameters, returns }, id) => {
    const shape = Shape.of(parameters);
    const fields = shape.propertyNames.map((name) => {
      const field = shape.property(name);
      return [name, field.keyword("description"), ...(field.choices ?? [])].join(" ");
    });
    return { id, name: alias, description, parameters: fields.join(" "), returns };
  });
  index.addAll(documents);
  const matches = index.search(query, {
    boost: { name: 3.5, parameters: 0.4, returns: 0.1 },
    prefix: (term) => term.length >= 3 || UNSPACED.test(term),
    fuzzy: (term) => (term.length >= 5 ? FUZZINESS : false),
  });
  const weakest = (matches[0]?.score ?? 0) * WEAKEST_SHARE;
  const best = matches.filter(({ score }) => score >= weakest);
  return best.map(({ id }) => tools[id as number] as Tool);
}

/** The index serves one query, so it can leave out the words that this query cannot match. That changes no score. */
function termsNear(query: string): (word: string) => string | null {
  const asked = tokenize(query).flatMap((word) => normalize(word) ?? []);
  const isNear = (term: string): boolean =>
    asked.some((word) => term.startsWith(word) || distance(word, term) <= Math.ceil(word.length * FUZZINESS));
  const known = new Map<string, string | null>();
  return (word) => {
    if (!known.has(word)) {
      const term = normalize(word);
      known.set(word, term !== null && isNear(term) ? term : null);
    }
    return known.get(word) ?? null;
  };
}

function tokenize(text: string): string[] {
  const words = text.replace(/([a-z\d])([A-Z])/g, "$1 $2").split(/[^\p{L}\p{M}\p{N}]+/u);
  if (!UNSPACED.test(text)) return words;
  return words.flatMap((word) =>
    UNSPACED.test(word) ? [...word].map((_, at, all) => all.slice(at, at + 2).join("")) : word,
  );
}

function normalize(word: string): string | null {
  const lower = word.toLowerCase();
  return lower === "" || FILLER.has(lower) ? null : lower.replace(/(?<=\w\w)ies$/, "y").replace(/(?<=\w\w[^s])s$/, "");
}

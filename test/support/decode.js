// Readers for our output, written from the manual and not from the writers.

/** Like JSON.parse, but a number stays its digits, so that a comparison sees a lost one. */
export const parseExactly = (text) =>
  JSON.parse(text, (_key, value, { source }) => (typeof value === "number" ? new Digits(source) : value));

class Digits {
  constructor(source) {
    this.source = source;
  }
}

const put = (target, key, value) =>
  Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });

/** Undoes `$chunks`, `$json` and the `$` escape. */
export function unmark(value) {
  if (Array.isArray(value)) return value.map(unmark);
  if (typeof value !== "object" || value === null || value instanceof Digits) return value;
  if (Object.hasOwn(value, "$chunks")) return value.$chunks.join("");
  if (Object.hasOwn(value, "$json")) return parseExactly(unmark(value.$json));
  const plain = {};
  for (const [key, member] of Object.entries(value))
    put(plain, key.replace(/^\$(\$+(?:chunks|json))$/, "$1"), unmark(member));
  return plain;
}

/** Applies `value` and `text` events in order. */
export function rebuild(ndjson) {
  const holder = {};
  for (const line of ndjson.split("\n").filter(Boolean)) {
    const { type, value, text } = parseExactly(line);
    if (type !== "value" && type !== "text") continue;
    const path = ["result", ...JSON.parse(line).path];
    const key = path.pop();
    const parent = path.reduce((node, step) => node[step], holder);
    put(parent, key, type === "value" ? value : parent[key] + text);
  }
  return holder.result;
}

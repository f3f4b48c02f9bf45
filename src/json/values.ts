export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Looks up a name that came from outside, where `constructor` or `__proto__` is a name like any other. */
export function own<Value>(record: Record<string, Value> | undefined, key: string): Value | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** For a value that is only passed on: an integer that a double would round is stringified with its own digits. */
export function parseKeepingDigits(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  // Node 20 gives a reviver no source.
  return JSON.parse(text, (_key, value: unknown, { source = "" }: { source?: string } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? (JSON as JSON & RawJson).rawJSON(source) : value,
  );
}

interface RawJson {
  rawJSON(text: string): unknown;
}

export function parseOrUndefined(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

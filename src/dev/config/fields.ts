import { createDefu } from "defu";
import { isObject, type JsonObject, own } from "../../json/values.ts";
import type { KeyPath } from "./types.ts";

/** A fault in one server's entry. Its message says what to change, and never quotes a value that may be secret. */
export class EntryError extends Error {}

export function valueAt(value: unknown, path: KeyPath): unknown {
  return path.reduce((parent, key) => (isObject(parent) ? own(parent, key) : undefined), value);
}

/** The first of several spellings that is set. */
export function firstKey(fields: JsonObject, keys: string[]): string | undefined {
  return keys.find((key) => own(fields, key) != null);
}

export function asText(value: unknown, label: string): string {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new EntryError(`${label} is a number too long to read exactly. Put it in quotes.`);
  }
  if (["string", "number", "bigint", "boolean"].includes(typeof value)) return String(value);
  throw new EntryError(`${label} must be a string. Put its value in quotes.`);
}

export function textField(fields: JsonObject, ...keys: string[]): string | undefined {
  const key = firstKey(fields, keys);
  return key === undefined ? undefined : asText(fields[key], `"${key}"`);
}

export function listField(fields: JsonObject, ...keys: string[]): string[] | undefined {
  const key = firstKey(fields, keys);
  if (key === undefined) return undefined;
  const list = fields[key];
  if (!Array.isArray(list)) throw new EntryError(`"${key}" must be a list. Write it as ["first", "second"].`);
  return list.map((item, index) => asText(item, `item ${index + 1} of "${key}"`));
}

/** The pairs of a map of strings. A null value is kept, since it removes a name. */
export function mapField(fields: JsonObject, ...keys: string[]): [string, string | null][] {
  return keys.flatMap((key) => {
    const map = own(fields, key);
    if (map == null || (Array.isArray(map) && map.length === 0)) return [];
    if (!isObject(map)) throw new EntryError(`"${key}" must map names to values. Write it as {"NAME": "value"}.`);
    if (Object.keys(map).some((name) => /[\s:=]/.test(name))) {
      throw new EntryError(`a name in "${key}" holds a space, : or =. Write each as "NAME": "value".`);
    }
    return Object.entries(map).map(([name, value]): [string, string | null] => [
      name,
      value === null ? null : asText(value, `"${name}" in "${key}"`),
    ]);
  });
}

export function booleanField(fields: JsonObject, key: string): boolean | undefined {
  const value = own(fields, key);
  if (value == null) return undefined;
  const word = isObject(value) ? "" : String(value).toLowerCase();
  if (word === "true" || word === "1") return true;
  if (word === "false" || word === "0") return false;
  throw new EntryError(`"${key}" is neither true nor false. Set it to one of them.`);
}

export function numberField(fields: JsonObject, key: string): number | undefined {
  const value = own(fields, key);
  if (value == null) return undefined;
  const number = ["string", "number", "bigint"].includes(typeof value) ? Number(value) : Number.NaN;
  if (number >= 0) return number;
  throw new EntryError(`"${key}" must be a positive number. Write it without a unit.`);
}

/** Drops what is unset, so that a key appears only when the file sets it. */
export function withoutUnset<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

/** defu would join two lists, but `args` must be replaced. */
const layer = createDefu((merged, key, value) => {
  if (Array.isArray(value)) merged[key] = value;
  return Array.isArray(value);
});

/** Lays `over` on `under` key by key. */
export function mergeKeys(over: unknown, under: unknown): unknown {
  return isObject(over) && isObject(under) ? layer(over, under) : over;
}

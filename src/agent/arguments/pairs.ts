import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { Failure } from "../../failure.ts";
import { readSettingsFile } from "../../json/file.ts";
import { scanJson } from "../../json/scan.ts";
import { compact } from "../../json/strings.ts";
import { MAX_NESTING } from "../../limits.ts";
import type { Shape } from "../../schema/shape.ts";

/** A leaf is JSON text, so that a number keeps its digits. */
type Node = string | Node[] | Map<string, Node>;
type Container = Exclude<Node, string>;

/** The JSON text of `key=value` pairs, each value typed by the schema. */
export function pairsToJson(pairs: string[], shape: Shape): string {
  const root = new Map<string, Node>();
  for (const pair of pairs) {
    const { key, text, json } = readPair(pair);
    const steps = stepsOf(key, shape);
    if (steps.length > MAX_NESTING)
      throw new Failure("setup", `A key nests deeper than the limit of ${MAX_NESTING} levels.`);
    assign(root, shape, steps, { key, text, json });
  }
  return serialize(root);
}

/** `key:=value` is JSON whatever the schema says, and `key@=path` is a file's text. */
function readPair(pair: string): Assignment {
  const equals = pair.indexOf("=");
  const text = pair.slice(equals + 1);
  const kind = pair[equals - 1];
  const key = pair.slice(0, kind === ":" || kind === "@" ? equals - 1 : equals);
  if (kind === "@") {
    const content = readSettingsFile(text)?.toString();
    if (content === undefined) throw new Failure("usage", `Cannot read ${text} for ${key}: there is no such file.`);
    return { key, text: content, json: undefined };
  }
  const json = kind === ":" ? asJson(text) : undefined;
  if (kind === ":" && json === undefined) {
    throw new Failure("usage", `The value after ${key}:= is not JSON. For text, write ${key}=…`);
  }
  if (text.startsWith("@") && existsSync(text.slice(1))) {
    throw new Failure(
      "usage",
      `${pair} could mean that text or that file. For the file write ${key}@=${text.slice(1)}, and for the text ${key}:='"${text}"'.`,
    );
  }
  return { key, text, json };
}

/** `a.b`, `a[b]`, `a[0].b` and `a[]` are paths, unless the schema has a parameter of that very name. */
function stepsOf(key: string, shape: Shape): string[] {
  return shape.propertyNames.includes(key) ? [key] : key.replace(/\[([^\]]*)\]/g, ".$1").split(".");
}

interface Assignment {
  key: string;
  text: string;
  json: string | undefined;
}

function assign(container: Container, shape: Shape, [step = "", ...rest]: string[], assignment: Assignment): void {
  const { key, text, json } = assignment;
  const isList = Array.isArray(container);
  const index = step === "" && isList ? container.length : Number(step);
  if (isList && !(Number.isInteger(index) && index >= 0 && index <= container.length)) {
    throw new Failure("usage", `In ${key}, the next position of that array is ${container.length}, not ${step}.`);
  }
  const inner = isList ? shape.item(index) : shape.property(step);
  const existing = isList ? container[index] : container.get(step);
  const put = (node: Node): void => void (isList ? container.splice(index, 1, node) : container.set(step, node));
  const twice = (): Failure =>
    new Failure("usage", `${key} is given twice. Give it once, or pass the arguments as JSON.`);

  if (rest.length > 0) {
    if (typeof existing === "string") throw twice();
    const { types } = inner;
    const isArray = types.includes("array") || (!types.includes("object") && /^\d*$/.test(rest[0] as string));
    const next = existing ?? (isArray ? [] : new Map<string, Node>());
    put(next);
    assign(next, inner, rest, assignment);
  } else if (json === undefined && collectsItems(inner, text, existing)) {
    if (existing instanceof Map || (typeof existing === "string" && existing.startsWith("["))) throw twice();
    const items = typeof existing === "string" ? [existing] : (existing ?? []);
    for (const item of itemTexts(text, inner.item(items.length))) items.push(typed(item, inner.item(items.length)));
    put(items);
  } else if (existing === undefined) put(json ?? typed(text, inner));
  else throw twice();
}

/** A value for an array is one of its items, unless it is the whole array as JSON. Repeating the key adds more. */
function collectsItems({ types }: Shape, text: string, existing: Node | undefined): boolean {
  if (!types.includes("array") || asJson(text)?.startsWith("[") || (text === "null" && types.includes("null")))
    return false;
  return existing !== undefined || types.every((type) => type === "array" || type === "null");
}

/** A comma separates items only where no item could hold one. */
function itemTexts(text: string, { types, choices }: Shape): string[] {
  const isCommaFree = choices
    ? choices.every((choice) => !String(choice).includes(","))
    : types.length > 0 && types.every((type) => ["number", "integer", "boolean"].includes(type));
  return isCommaFree ? text.split(",") : [text];
}

/** A value that fits no type of its schema stays a string, and the check that follows explains it. */
function typed(text: string, { types, choices }: Shape): string {
  const allows = (type: string): boolean => types.length === 0 || types.includes(type);
  const isStrict = types.length > 0 && !types.includes("string");
  if (choices?.includes(text)) return JSON.stringify(text);
  // Where a string would not do, +5, 007, .5 and True have only one meaning.
  const spelled = isStrict
    ? text
        .replace(/^\+?(-?)0*(?=\d)/, "$1")
        .replace(/^(-?)\./, "$10.")
        .replace(/^(?:true|false)$/i, (word) => word.toLowerCase())
    : text;
  const json = asJson(spelled) ?? "";
  const first = json[0] ?? "";
  const fits =
    (/[-\d]/.test(first) && (allows("number") || (allows("integer") && (isStrict || /^-?\d+$/.test(json))))) ||
    ((first === "t" || first === "f") && allows("boolean")) ||
    (first === "n" && allows("null")) ||
    (first === "[" && allows("array")) ||
    (first === "{" && allows("object"));
  return fits ? json : JSON.stringify(text);
}

function asJson(text: string): string | undefined {
  try {
    return compact(scanJson(Buffer.from(text)).bytes).toString();
  } catch {
    return undefined;
  }
}

function serialize(node: Node): string {
  if (typeof node === "string") return node;
  if (Array.isArray(node)) return `[${node.map(serialize).join(",")}]`;
  return `{${Array.from(node, ([key, value]) => `${JSON.stringify(key)}:${serialize(value)}`).join(",")}}`;
}

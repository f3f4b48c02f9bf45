import { isObject, type JsonObject, own } from "../json/values.ts";

/** References can go in circles and alternatives can multiply, and a server wrote both. */
const MAX_STEPS = 200;

/** What a JSON Schema says about one value, with its references followed and its alternatives pooled. */
export class Shape {
  /** The schema and all that it refers to or combines. */
  readonly parts: JsonObject[] = [];
  /** Those of them that apply whichever alternative is taken. */
  private readonly certain: JsonObject[] = [];
  private readonly root: unknown;

  constructor(schemas: unknown[], root: unknown) {
    this.root = root;
    for (const schema of schemas) this.gather(schema, schemas.length === 1);
  }

  static of(schema: unknown): Shape {
    return new Shape([schema], schema);
  }

  /** The JSON types that it allows; none when it does not say. */
  get types(): string[] {
    return [...new Set(this.parts.flatMap(typesIn))];
  }

  /** The values that it lists, when it allows no others. */
  get choices(): unknown[] | undefined {
    const listed = this.parts.flatMap(valuesIn);
    const isOpen = (part: JsonObject): boolean =>
      !this.certain.includes(part) && valuesIn(part).length === 0 && typesIn(part).some((type) => type !== "null");
    return listed.length === 0 || this.parts.some(isOpen) ? undefined : listed;
  }

  get propertyNames(): string[] {
    return [...new Set(this.parts.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : [])))];
  }

  get required(): string[] {
    return this.certain.flatMap(({ required }) => (Array.isArray(required) ? required.map(String) : []));
  }

  property(name: string): Shape {
    const declared = this.parts.flatMap(({ properties }) => (isObject(properties) && own(properties, name)) || []);
    const others = this.parts.map(({ additionalProperties }) => additionalProperties).filter(isObject);
    return new Shape(declared.length > 0 ? declared : others, this.root);
  }

  item(index: number): Shape {
    const schemas = this.parts.flatMap(({ items, prefixItems = items }) =>
      Array.isArray(prefixItems) ? (prefixItems[index] ?? (isObject(items) ? items : [])) : (items ?? []),
    );
    return new Shape(schemas, this.root);
  }

  /** The first value that any part gives a keyword. */
  keyword(name: string): unknown {
    return this.parts.find((part) => part[name] !== undefined)?.[name];
  }

  private gather(schema: unknown, isCertain: boolean): void {
    if (!isObject(schema) || this.parts.includes(schema) || this.parts.length >= MAX_STEPS) return;
    this.parts.push(schema);
    if (isCertain) this.certain.push(schema);
    if (schema.$ref !== undefined) this.gather(resolveReference(schema.$ref, this.root), isCertain);
    for (const part of listOf(schema.allOf)) this.gather(part, isCertain);
    const alternatives = [...listOf(schema.anyOf), ...listOf(schema.oneOf)];
    // "This or null" is how many servers write an optional value.
    const real = alternatives.filter((part) => !isObject(part) || part.type !== "null");
    for (const part of alternatives) this.gather(part, isCertain && real.length === 1 && real[0] === part);
  }
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Follows a reference within the same schema. No other is ever fetched. */
export function resolveReference(reference: unknown, root: unknown): unknown {
  if (typeof reference !== "string" || !/^#(?:\/|$)/.test(reference)) return undefined;
  return pointerSteps(reference).reduce<unknown>(
    (node, step) => (typeof node === "object" && node ? own(node as JsonObject, step) : undefined),
    root,
  );
}

/** The keys of a JSON pointer in its URI fragment form. */
export function pointerSteps(pointer: string): string[] {
  const unescaped = (step: string): string =>
    new URLSearchParams(`s=${step.replace(/[+&]/g, encodeURIComponent)}`).get("s") ?? "";
  return pointer
    .split("/")
    .slice(1)
    .map((step) => (step.includes("%") ? unescaped(step) : step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

function valuesIn(schema: JsonObject): unknown[] {
  return "const" in schema ? [schema.const] : listOf(schema.enum);
}

function typesIn(schema: JsonObject): string[] {
  const { type, nullable } = schema;
  const declared = typeof type === "string" ? [type] : listOf(type).map(String);
  if (declared.length > 0) return nullable === true ? [...declared, "null"] : declared;
  if (schema.properties) return ["object"];
  if (schema.items) return ["array"];
  return valuesIn(schema).map((value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value));
}

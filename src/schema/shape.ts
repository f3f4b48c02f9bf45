import { isObject, type JsonObject, own } from "../json/values.ts";
import { percentDecode } from "../percent-decode.ts";

/** References can go in circles and alternatives can multiply, and a server wrote both. */
const MAX_STEPS = 200;

/** Never changed. */
const NONE: unknown[] = [];

/**
 * What a JSON Schema says about one value, with its references followed and its alternatives pooled.
 * `list` makes one for each parameter of each tool, so it is built in one pass with plain loops.
 */
export class Shape {
  /** The schema and all that it refers to or combines. */
  readonly parts: JsonObject[] = [];
  /** The JSON types that it allows; none when it does not say. */
  readonly types: string[] = [];
  /** The properties that are required whichever alternative is taken. */
  required: string[] = [];
  propertyNames: string[] = [];
  private listed: unknown[] = NONE;
  /** Some alternative allows values that it does not list. */
  private isOpen = false;
  private readonly root: unknown;

  constructor(schemas: unknown[], root: unknown) {
    this.root = root;
    for (const schema of schemas) this.gather(schema, schemas.length === 1);
  }

  static of(schema: unknown): Shape {
    return new Shape([schema], schema);
  }

  /** The values that it lists, when it allows no others. */
  get choices(): unknown[] | undefined {
    return this.listed.length === 0 || this.isOpen ? undefined : this.listed;
  }

  /** Its properties, the required ones first. */
  get fieldNames(): string[] {
    return union(this.required, this.propertyNames);
  }

  property(name: string): Shape {
    const declared: unknown[] = [];
    for (const { properties } of this.parts) {
      if (isObject(properties) && Object.hasOwn(properties, name)) declared.push(properties[name]);
    }
    const schemas =
      declared.length > 0 ? declared : this.parts.map((part) => part.additionalProperties).filter(isObject);
    return new Shape(schemas, this.root);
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
    const values = valuesIn(schema);
    if (values.length > 0) this.listed = this.listed.concat(values);
    for (const type of typesIn(schema)) {
      if (!this.types.includes(type)) this.types.push(type);
      if (!isCertain && values.length === 0 && type !== "null") this.isOpen = true;
    }
    const { properties, required, $ref, allOf, anyOf, oneOf } = schema;
    if (isObject(properties)) this.propertyNames = union(this.propertyNames, Object.keys(properties));
    if (isCertain && Array.isArray(required)) this.required = union(this.required, required.map(String));
    if ($ref !== undefined) this.gather(resolveReference($ref, this.root), isCertain);
    for (const part of listOf(allOf)) this.gather(part, isCertain);
    if (!anyOf && !oneOf) return;
    const alternatives = [...listOf(anyOf), ...listOf(oneOf)];
    // "This or null" is how many servers write an optional value.
    const real = alternatives.filter((part) => !isObject(part) || part.type !== "null");
    for (const part of alternatives) this.gather(part, isCertain && real.length === 1 && real[0] === part);
  }
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : NONE;
}

function union(first: string[], second: string[]): string[] {
  return first.length === 0 ? second : first.concat(second.filter((name) => !first.includes(name)));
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
  return pointer
    .split("/")
    .slice(1)
    .map((step) => (step.includes("%") ? percentDecode(step) : step).replaceAll("~1", "/").replaceAll("~0", "~"));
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
  return valuesIn(schema).map(typeOf);
}

/** A parsed value's type, by its name in JSON Schema. */
export function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

import RandExp from "randexp";
import { isObject, type JsonObject, own } from "../../json/values.ts";
import { printable } from "../../output/printable.ts";
import { listOf, resolveReference, Shape } from "../../schema/shape.ts";
import { violations } from "../../schema/validate.ts";

const MAX_DEPTH = 12;
const MAX_VALUES = 2000;
const MAX_LENGTH = 4096;

const FORMAT_SAMPLES: Record<string, string> = {
  ...{ "date-time": "2025-01-31T12:00:00Z", date: "2025-01-31", time: "12:00:00Z", duration: "PT1H" },
  ...{ email: "name@example.com", hostname: "example.com", ipv4: "192.0.2.1", ipv6: "2001:db8::1" },
  ...{ uri: "https://example.com/", url: "https://example.com/", "uri-reference": "https://example.com/" },
  uuid: "00000000-0000-4000-8000-000000000000",
};

/** A command that runs in `sh` as it stands. */
export function exampleCommand(alias: string, schema: JsonObject): string {
  return `tmcp call ${alias} ${exampleArguments(schema)}`;
}

/** The required arguments, filled in so that they pass the schema, as one word for a shell. */
export function exampleArguments(schema: JsonObject): string {
  const args = new Sampler(schema).valueFor([schema], "value", 0);
  const json = printable(JSON.stringify(isObject(args) ? args : {}));
  return `'${json.replaceAll("'", "'\\''")}'`;
}

class Sampler {
  private readonly root: JsonObject;
  private valuesLeft = MAX_VALUES;

  constructor(root: JsonObject) {
    this.root = root;
  }

  /** The first candidate that all the schemas accept, or failing that the first. `variant` makes array items differ. */
  valueFor(schemas: unknown[], name: string, depth: number, variant = 0): unknown {
    if (depth > MAX_DEPTH || this.valuesLeft-- < 0) return null;
    const { $schema, $defs, definitions } = this.root;
    const whole = depth === 0 ? this.root : { $schema, $defs, definitions, allOf: schemas };
    let first: unknown;
    for (const candidate of this.candidates(schemas, name, depth, variant)) {
      if (violations(candidate, whole).length === 0) return candidate;
      first ??= candidate;
    }
    return first ?? null;
  }

  private *candidates(schemas: unknown[], name: string, depth: number, variant: number): Generator<unknown> {
    const parts = this.flatten(schemas);
    const branching = parts.find(({ anyOf, oneOf }) => listOf(anyOf ?? oneOf).length > 0);
    if (branching) {
      const { anyOf, oneOf, $ref, allOf, ...others } = branching;
      const rest = parts.filter((part) => part !== branching).map(({ $ref, allOf, ...part }) => part);
      const shared = [...rest, anyOf ? { ...others, oneOf } : others];
      const isNull = (branch: unknown): number => Number(isObject(branch) && branch.type === "null");
      for (const branch of listOf(anyOf ?? oneOf).toSorted((a, b) => isNull(a) - isNull(b))) {
        if (this.valuesLeft-- > 0) yield* this.candidates([...shared, branch], name, depth, variant);
      }
      return;
    }
    const shape = new Shape([{ allOf: parts }], this.root);
    const listed = shape.choices ?? [];
    yield* [...listed.slice(variant), ...listed];
    const samples = variant === 0 ? [shape.keyword("default"), ...listOf(shape.keyword("examples"))] : [];
    // ${NAME} is what init leaves of a credential, and nothing would expand it.
    yield* samples.filter((value) => value != null && !/\$\{[\w-]+\}/.test(JSON.stringify(value)));
    const types = shape.types.toSorted((a, b) => Number(a === "null") - Number(b === "null"));
    for (const type of types.length > 0 ? types : [depth === 0 ? "object" : "string"]) {
      if (type === "object") yield* this.objects(shape, parts, depth, variant);
      else if (type === "array") yield this.array(shape, parts, name, depth);
      else if (type === "string") yield* strings(shape, variant === 0 ? name : `${name}${variant + 1}`, variant);
      else if (type === "boolean") yield* [variant % 2 === 1, variant % 2 === 0];
      else yield* type === "null" ? [null] : numbers(shape, variant);
    }
  }

  /** The required properties alone, and then with more, for schemas whose conditions ask for them. */
  private *objects(shape: Shape, parts: JsonObject[], depth: number, variant: number): Generator<JsonObject> {
    const schemasOf = (key: string): unknown[] => {
      const declared = parts.flatMap(({ properties }) => (isObject(properties) && own(properties, key)) || []);
      return declared.length > 0 ? declared : parts.map((part) => part.additionalProperties).filter(isObject);
    };
    const fill = (keys: string[]): JsonObject =>
      Object.fromEntries(
        [...new Set(keys)].map((key) => [key, this.valueFor(schemasOf(key), key, depth + 1, variant)]),
      );
    const { required, propertyNames } = shape;
    const optional = [...propertyNames.filter((key) => !required.includes(key)), "key"];
    const lacking = Math.max(0, Number(shape.keyword("minProperties") ?? 0) - required.length);
    yield fill([...required, ...optional.slice(0, lacking)]);
    if (depth > 2) return;
    for (const key of optional) yield fill([...required, key]);
    yield fill([...required, ...propertyNames]);
  }

  private array(shape: Shape, parts: JsonObject[], name: string, depth: number): unknown[] {
    const tuple = listOf(shape.keyword("prefixItems") ?? shape.keyword("items"));
    const general = parts.flatMap(({ items, contains }) => [items, contains].filter(isObject));
    // An empty array ends a recursive schema.
    const wanted = Math.max(Number(shape.keyword("minItems") ?? 0), tuple.length, depth < 4 ? 1 : 0);
    const length = Math.min(wanted, Number(shape.keyword("maxItems") ?? wanted), MAX_VALUES);
    return Array.from({ length }, (_, index) =>
      index < tuple.length
        ? this.valueFor([tuple[index]], name, depth + 1)
        : this.valueFor(general, name, depth + 1, index),
    );
  }

  /** The schemas, with all that they refer to or require as well. */
  private flatten(schemas: unknown[]): JsonObject[] {
    const parts = new Set(schemas.filter(isObject));
    for (const { $ref, allOf } of parts) {
      for (const part of [resolveReference($ref, this.root), ...listOf(allOf)]) if (isObject(part)) parts.add(part);
    }
    return [...parts];
  }
}

function* strings(shape: Shape, name: string, variant: number): Generator<string> {
  const shortest = Math.min(Number(shape.keyword("minLength") ?? 0), MAX_LENGTH);
  const sample = own(FORMAT_SAMPLES, String(shape.keyword("format")));
  if (sample) yield sample;
  yield [...`<${name}>`.padEnd(shortest, "x")].slice(0, Number(shape.keyword("maxLength") ?? MAX_LENGTH)).join("");
  const pattern = shape.keyword("pattern");
  if (typeof pattern !== "string") return;
  yield* ["example", "Example", ...Object.values(FORMAT_SAMPLES)];
  for (const repeats of [1, shortest, Math.ceil(shortest / 2), 0]) {
    for (let choice = variant; choice < variant + 4; choice++) yield matching(pattern, repeats, choice);
  }
}

/** A text that matches the pattern, always the same one, so that an unchanged server gives an unchanged manifest. */
function matching(pattern: string, repeats: number, choice: number): string {
  if (/\{\d{4,}/.test(pattern)) return "";
  try {
    const generator = new RandExp(pattern);
    let steps = 0;
    generator.max = MAX_LENGTH;
    generator.randInt = (least, most) => {
      if (steps++ > MAX_LENGTH * 4) throw new RangeError("the pattern asks for too long a text");
      if (most - least === MAX_LENGTH || least > 0) return Math.min(most, Math.max(least, repeats));
      return choice % (most + 1);
    };
    return generator.gen();
  } catch {
    return "";
  }
}

function* numbers(shape: Shape, variant: number): Generator<number> {
  const bound = (...keywords: string[]): number | undefined =>
    keywords.map((keyword) => shape.keyword(keyword)).find((value) => typeof value === "number");
  const [low, high] = [bound("exclusiveMinimum", "minimum"), bound("exclusiveMaximum", "maximum")];
  const step = bound("multipleOf") ?? 1;
  const near = (value: number, steps: number): number =>
    Number(((Math.ceil(value / step) + steps) * step).toPrecision(15));
  yield near(1, variant);
  if (low !== undefined) yield* [near(low, variant), near(low, variant + 1), low];
  if (high !== undefined) yield* [near(high, -variant), near(high, -variant - 1), high];
  if (low !== undefined && high !== undefined) yield (low + high) / 2;
}

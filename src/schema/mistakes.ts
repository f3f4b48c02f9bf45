import type { OutputUnit } from "@cfworker/json-schema";
import { Failure } from "../failure.ts";
import { isObject, type JsonObject, own } from "../json/values.ts";
import { namesCredential } from "../manifest/credentials.ts";
import type { Tool } from "../manifest/types.ts";
import { abridge } from "../output/printable.ts";
import { misspelt, nearest } from "../output/suggest.ts";
import { problemsIn } from "./alternatives.ts";
import { pointerSteps, Shape, typeOf } from "./shape.ts";
import { exampleLine, parameterList, typeLabel } from "./signature.ts";

const MAX_PROBLEMS = 4;
const MAX_CHOICES = 20;
const MAX_ERRORS = 1000;

/** These only say that something inside has failed, and that failure follows them. */
const WRAPPERS = new Set([
  ...["$ref", "$dynamicRef", "$recursiveRef", "allOf", "if", "properties", "patternProperties"],
  ...["items", "prefixItems", "additionalItems", "additionalProperties", "unevaluatedProperties", "dependentSchemas"],
]);

const BOUNDS: Record<string, string> = {
  minimum: "must be at least %",
  maximum: "must be at most %",
  exclusiveMinimum: "must be more than %",
  exclusiveMaximum: "must be less than %",
  multipleOf: "must be a multiple of %",
  minLength: "needs at least % characters",
  maxLength: "takes at most % characters",
  minItems: "needs at least % items",
  maxItems: "takes at most % items",
  pattern: "must match /%/",
};

interface Spot {
  path: string;
  value: unknown;
  shape: Shape;
}

/** One short message: each wrong field, what it should be, its likely spelling, and an example. */
export function mistakeFailure(errors: OutputUnit[], args: JsonObject, tool: Tool): Failure {
  const root: Spot = { path: "", value: args, shape: Shape.of(tool.parameters) };
  const problems = problemsIn(errors.slice(0, MAX_ERRORS), (error) =>
    WRAPPERS.has(error.keyword) ? undefined : describe(error, root),
  );
  const shown = problems.slice(0, MAX_PROBLEMS);
  if (shown.length === 0) shown.push(`they fit none of the forms that tmcp list ${tool.alias} shows`);
  if (problems.length > MAX_PROBLEMS) shown.push("and more");
  return badArguments(tool, shown);
}

/**
 * For keys that the schema neither names nor forbids. A server would ignore a misspelt `dryRun` and go ahead,
 * so a clear misspelling throws. A less clear one gives a warning.
 */
export function checkSpelling(args: JsonObject, tool: Tool): string | undefined {
  const root: Spot = { path: "", value: args, shape: Shape.of(tool.parameters) };
  if (root.shape.keyword("additionalProperties") || root.shape.keyword("patternProperties")) return undefined;
  const strangers = strangersAt(root);
  for (const key of strangers) {
    const meant = misspelt(key, absentAt(root));
    if (meant !== undefined) throw badArguments(tool, [`"${key}" is unknown (did you mean "${meant}"?)`]);
  }
  const guesses = strangers.flatMap((key) => meantFor(key, root).map((name) => `"${key}" (did you mean "${name}"?)`));
  return guesses.length > 0 ? `${tool.alias} has no parameter ${guesses.join(", ")}. It is sent as it is.` : undefined;
}

function badArguments(tool: Tool, problems: string[]): Failure {
  return new Failure(
    "usage",
    `Bad arguments for ${tool.alias}: ${problems.join("; ")}. Nothing ran.${exampleLine(tool)}`,
  );
}

function describe({ keyword, instanceLocation, error }: OutputUnit, root: Spot): string | undefined {
  const steps = pointerSteps(instanceLocation);
  const spot = steps.reduce(descend, root);
  const { path, value, shape } = spot;
  const subject = path === "" ? "the object" : `"${path}"`;
  if (keyword === "required") return describeMissing(error.slice(error.indexOf('"') + 1, error.lastIndexOf('"')), spot);
  if (keyword === "false") return describeStranger(steps.at(-1) ?? "", steps.slice(0, -1).reduce(descend, root));
  if (keyword === "oneOf") return `${subject} fits more than one of its forms`;
  if (keyword === "type" || keyword === "enum" || keyword === "const") {
    const { choices, types } = shape;
    const actual = typeOf(value);
    // Another alternative has the right type, and its own fault is the one to report.
    if (choices ? choices.includes(value) : keyword === "type" && types.includes(actual)) return undefined;
    const given = namesCredential(path) || typeof value === "object" ? actual : abridge(JSON.stringify(value), 40);
    if (!choices) return `${subject} must be ${typeLabel(shape)}, not ${given}`;
    const [meant] = typeof value === "string" ? nearest(value, choices.map(String)) : [];
    const listed = choices.slice(0, MAX_CHOICES).map((choice) => JSON.stringify(choice));
    const more = choices.length > MAX_CHOICES ? ", …" : "";
    return `${subject} must be one of ${listed.join(", ")}${more}, not ${given}${meant ? ` (did you mean "${meant}"?)` : ""}`;
  }
  const bound = own(BOUNDS, keyword);
  const limit = shape.keyword(shape.keyword(keyword) === true ? keyword.replace("exclusiveM", "m") : keyword);
  return bound ? `${subject} ${bound.replace("%", () => String(limit))}` : `${subject}: ${error.replace(/\.$/, "")}`;
}

function describeMissing(name: string, parent: Spot): string {
  const { path, shape } = descend(parent, name);
  const strangers = strangersAt(parent);
  const typed = strangers.find((key) => meantFor(key, parent)[0] === name);
  const misspelling = typed === undefined ? "" : ` (you wrote "${typed}"; did you mean "${name}"?)`;
  return `"${path}" (${typeLabel(shape)}) is required${misspelling}`;
}

function describeStranger(key: string, parent: Spot): string | undefined {
  // The validator also counts a known property as additional once that has failed for another reason.
  if (!strangersAt(parent).includes(key)) return undefined;
  const [meant] = meantFor(key, parent);
  if (meant !== undefined && parent.shape.required.includes(meant)) return undefined;
  const advice =
    meant === undefined ? `the parameters are: ${parameterList(parent.shape) || "none"}` : `did you mean "${meant}"?`;
  return `"${descend(parent, key).path}" is unknown (${advice})`;
}

function strangersAt({ value, shape }: Spot): string[] {
  const known = shape.propertyNames;
  return isObject(value) ? Object.keys(value).filter((key) => !known.includes(key)) : [];
}

function absentAt({ value, shape }: Spot): string[] {
  return shape.propertyNames.filter((name) => !Object.hasOwn(value as JsonObject, name));
}

function meantFor(key: string, spot: Spot): string[] {
  return nearest(key, absentAt(spot));
}

function descend({ path, value, shape }: Spot, step: string): Spot {
  if (Array.isArray(value))
    return { path: `${path}[${step}]`, value: value[Number(step)], shape: shape.item(Number(step)) };
  return {
    path: path ? `${path}.${step}` : step,
    value: isObject(value) ? own(value, step) : undefined,
    shape: shape.property(step),
  };
}

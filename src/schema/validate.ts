import { type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import { isObject, type JsonObject } from "../json/values.ts";

/** A schema that asks for a type such as "text" or "int" is one that no value could pass. */
const EXPECTS_JSON_TYPES = /Expected (?:"(?:string|number|integer|boolean|array|object|null)"(?:, |\.$))+$/;

const validators = new WeakMap<JsonObject, Validator>();

/** How a value breaks a schema. A schema that cannot be checked finds no fault, and neither does a `format`. */
export function violations(value: unknown, schema: JsonObject): OutputUnit[] {
  try {
    const validator = validators.get(schema) ?? validatorFor(schema);
    validators.set(schema, validator);
    const { errors } = validator.validate(value);
    return errors.some(({ keyword, error }) => keyword === "type" && !EXPECTS_JSON_TYPES.test(error)) ? [] : errors;
  } catch {
    return [];
  }
}

function validatorFor(schema: JsonObject): Validator {
  const usable = JSON.parse(JSON.stringify(schema), (_key, node: unknown) =>
    isObject(node) ? modernized(node) : node,
  ) as Schema;
  return new Validator(usable, { shortCircuit: false, formatAssertions: false });
}

/** Schemas made from OpenAPI say `nullable`, and make a bound exclusive with a boolean, as JSON Schema once did. */
function modernized(node: JsonObject): JsonObject {
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    // Under "properties" the same keys name parameters, whose schemas may be booleans too.
    if (typeof node[flag] !== "boolean" || !(typeof node[bound] === "number" || typeof node.type === "string"))
      continue;
    node[flag] = node[flag] ? node[bound] : undefined;
  }
  if (node.nullable !== true) return node;
  if (node.type === undefined) return { anyOf: [{ type: "null" }, node] };
  return { ...node, type: [node.type, "null"].flat(), ...(Array.isArray(node.enum) && { enum: [...node.enum, null] }) };
}

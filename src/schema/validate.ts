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
  const text = JSON.stringify(schema);
  const usable = (text.includes('"nullable"') ? JSON.parse(text, allowNull) : JSON.parse(text)) as Schema;
  return new Validator(usable, { shortCircuit: false, formatAssertions: false });
}

/** Schemas made from OpenAPI say `nullable`, which JSON Schema does not know. */
function allowNull(_key: string, node: unknown): unknown {
  if (!isObject(node) || node.nullable !== true) return node;
  if (node.type === undefined) return { anyOf: [{ type: "null" }, node] };
  return { ...node, type: [node.type, "null"].flat(), ...(Array.isArray(node.enum) && { enum: [...node.enum, null] }) };
}

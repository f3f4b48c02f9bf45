import { isObject, type JsonObject } from "../json/values.ts";
import type { Tool } from "../manifest/types.ts";
import { violations } from "./validate.ts";

/** Throws if the arguments break the tool's schema. Returns a warning if they pass but look mistyped. */
export async function checkArguments(text: string, tool: Tool): Promise<string | undefined> {
  const schema = tool.parameters;
  if (!isObject(schema)) return undefined;
  const args = JSON.parse(text) as JsonObject;
  const errors = violations(args, schema);
  const { properties } = schema;
  const hasStranger = isObject(properties) && Object.keys(args).some((key) => !Object.hasOwn(properties, key));
  if (errors.length === 0 && !hasStranger) return undefined;
  const { mistakeFailure, checkSpelling } = await import("./mistakes.ts");
  if (errors.length > 0) throw mistakeFailure(errors, args, tool);
  return checkSpelling(args, tool);
}

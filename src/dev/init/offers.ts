import { isObject, type JsonObject } from "../../json/values.ts";
import type { ToolEntry } from "../../manifest/types.ts";
import { abridge, oneLine } from "../../output/printable.ts";
import { listOf, Shape } from "../../schema/shape.ts";
import { typeLabel } from "../../schema/signature.ts";

/** Something that a server offers, before it has an alias or has been curated. */
export type Offer = Pick<ToolEntry, "name" | "returns" | "method" | "annotations" | "task"> & {
  description: string;
  parameters: JsonObject;
};

const RETURNS_CHARACTERS = 600;
const MEANING_CHARACTERS = 60;
const READ_ONLY = { readOnlyHint: true };
const PAGED = {
  type: "object",
  properties: { cursor: { type: "string", description: "The nextCursor of the page before" } },
};

export const RESOURCE_OFFERS: Offer[] = [
  { name: "list_resources", method: "resources/list", description: "List this server's resources", parameters: PAGED },
  {
    name: "list_resource_templates",
    method: "resources/templates/list",
    description: "List the URI patterns of this server's other resources",
    parameters: PAGED,
  },
  {
    name: "read_resource",
    method: "resources/read",
    description: "Read one of this server's resources",
    parameters: { type: "object", properties: { uri: { type: "string" } }, required: ["uri"] },
  },
].map((offer) => ({ ...offer, annotations: READ_ONLY }) as Offer);

export function toolOffer(tool: JsonObject): Offer {
  const { name, inputSchema, outputSchema, annotations, execution } = tool;
  return {
    name: String(name),
    description: descriptionOf(tool),
    parameters: isObject(inputSchema) ? inputSchema : { type: "object" },
    returns: fieldsOf(Shape.of(outputSchema)) || undefined,
    annotations: isObject(annotations) ? annotations : undefined,
    task: (isObject(execution) && execution.taskSupport === "required") || undefined,
  };
}

/** An output schema in one line. Every command reads the manifest, and whole schemas could double its size. */
function fieldsOf(shape: Shape): string {
  const fields = shape.fieldNames.map((name) => {
    const field = shape.property(name);
    const meaning = field.keyword("description");
    const gloss = typeof meaning === "string" && meaning ? ` (${abridge(meaning, MEANING_CHARACTERS)})` : "";
    return `${name}${shape.required.includes(name) ? "" : "?"}: ${typeLabel(field)}${gloss}`;
  });
  return abridge(oneLine(fields.join(", ")), RETURNS_CHARACTERS);
}

export function promptOffer(prompt: JsonObject): Offer {
  const args = listOf(prompt.arguments).filter(isObject);
  const properties = args.map(({ name, description }) => [name, { type: "string", description }]);
  const required = args.filter((arg) => arg.required === true).map(({ name }) => name);
  return {
    name: String(prompt.name),
    method: "prompts/get",
    description: descriptionOf(prompt),
    parameters: {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    },
    annotations: READ_ONLY,
  };
}

function descriptionOf({ description, title }: JsonObject): string {
  return [description, title].find((text) => typeof text === "string") ?? "";
}

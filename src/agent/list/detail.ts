import type { Tool } from "../../manifest/types.ts";
import { oneLine, printable } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";
import { Shape } from "../../schema/shape.ts";
import { typeLabel } from "../../schema/signature.ts";

const MAX_DEPTH = 5;
const MAX_LINES = 200;
const SHOWN_KEYWORDS = [
  ...["default", "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "examples"],
];
/** A list of fields cannot say which of them go together. */
const CONDITIONS = ["oneOf", "anyOf", "if", "not", "dependentRequired", "dependentSchemas", "patternProperties"];
const HINTS = { readOnlyHint: "read-only", destructiveHint: "may destroy data" };

/** All that is needed to call one tool. */
export function toolPage(tool: Tool, terminal: Terminal): string {
  const { alias, description, annotations, parameters, returns, example_terminal_command: example } = tool;
  const shape = Shape.of(parameters);
  const [hint] = Object.entries(HINTS).filter(([key]) => annotations?.[key] === true);
  const fields: string[] = [];
  const hasConditions = addFields(shape, [shape], fields);
  const sections = [
    description?.trim(),
    fields.length > 0 ? `Parameters:\n${fields.slice(0, MAX_LINES).join("\n")}` : "No parameters.",
    (hasConditions || fields.length > MAX_LINES) && `The schema has further rules: tmcp list ${alias} --format json`,
    returns && `Returns, with --format data:\n  ${returns}`,
    example && `Example:\n  ${example}`,
  ];
  return `${terminal.paint("bold", alias)}${hint ? ` (${hint[1]})` : ""}\n${printable(sections.filter(Boolean).join("\n"))}`;
}

/** Returns whether it met rules that the lines do not show. */
function addFields(shape: Shape, ancestors: Shape[], lines: string[]): boolean {
  const withFields = shape.parts.filter((part) => part.properties || part.required);
  let hasConditions = withFields.length > 1 && CONDITIONS.some((keyword) => shape.keyword(keyword) !== undefined);
  for (const name of shape.fieldNames) {
    if (lines.length > MAX_LINES) break;
    const field = shape.property(name);
    const inner = field.types.includes("array") ? field.item(0) : field;
    const isRecursive = ancestors.some(({ parts }) =>
      inner.parts.some((part) => part.properties && parts.includes(part)),
    );
    const expands = inner.propertyNames.length > 0 && !isRecursive && ancestors.length < MAX_DEPTH;
    const label = expands ? typeLabel(field).replace(/\{.*\}/, "object") : fullLabel(field, inner);
    const traits = SHOWN_KEYWORDS.filter((key) => field.keyword(key) !== undefined).map(
      (key) => `${key} ${JSON.stringify(field.keyword(key))}`,
    );
    const all = [label, shape.required.includes(name) ? "required" : "optional", ...traits];
    const meaning = field.keyword("description") ?? inner.keyword("description");
    lines.push(
      `${"  ".repeat(ancestors.length)}${oneLine(`${name} (${all.join(", ")})${meaning ? `: ${meaning}` : ""}`)}`,
    );
    if (expands) hasConditions = addFields(inner, [...ancestors, inner], lines) || hasConditions;
  }
  return hasConditions;
}

function fullLabel(field: Shape, inner: Shape): string {
  const choices = inner.choices?.map((choice) => JSON.stringify(choice)).join("|");
  const label = choices === undefined ? typeLabel(field) : inner === field ? choices : `(${choices})[]`;
  return field.types.includes("null") && !label.includes("null") ? `${label}|null` : label;
}

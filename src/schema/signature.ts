import type { Tool } from "../manifest/types.ts";
import type { Shape } from "./shape.ts";

const MAX_CHOICES = 6;
const MAX_FIELDS = 12;
const MAX_NESTED_FIELDS = 5;

/** Parameters in the manner of TypeScript, the required ones first: `path: string, head?: number`. */
export function parameterList(shape: Shape): string {
  return fieldList(shape, MAX_FIELDS, (name) => `: ${typeLabel(shape.property(name))}`);
}

/** For the end of a message about a mistake. */
export function exampleLine({ example_terminal_command: example }: Tool): string {
  return example ? `\nExample: ${example}` : "";
}

/** A type in a few characters. A nested object shows only its keys, and which of them hold arrays. */
export function typeLabel(shape: Shape, depth = 0): string {
  const { choices, types } = shape;
  if (choices) {
    const shown = choices.slice(0, MAX_CHOICES).map((choice) => JSON.stringify(choice));
    return [...shown, ...(choices.length > MAX_CHOICES ? ["…"] : [])].join("|");
  }
  let label = "";
  for (const type of types) {
    if (type !== "null" || types.length === 1) label += `${label && "|"}${labelFor(type, shape, depth)}`;
  }
  return label || "any";
}

function labelFor(type: string, shape: Shape, depth: number): string {
  if (type === "array" && depth < 2) {
    const item = typeLabel(shape.item(0), depth + 1);
    return item.includes("|") ? `(${item})[]` : `${item}[]`;
  }
  if (type !== "object" || shape.propertyNames.length === 0) return type;
  const marksArray = (name: string): string => (shape.property(name).types.includes("array") ? ": []" : "");
  return `{${fieldList(shape, MAX_NESTED_FIELDS, marksArray)}}`;
}

function fieldList({ fieldNames: names, required }: Shape, most: number, suffix: (name: string) => string): string {
  let list = "";
  for (const name of names.slice(0, most)) {
    const spelled = /^[\w$.-]+$/.test(name) ? name : JSON.stringify(name);
    list += `${list && ", "}${spelled}${required.includes(name) ? "" : "?"}${suffix(name)}`;
  }
  return names.length > most ? `${list}, …${names.length - most} more` : list;
}

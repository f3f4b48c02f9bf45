import { Failure } from "../failure.ts";
import { isObject, type JsonObject, own } from "../json/values.ts";
import type { Exchange } from "./exchange.ts";

/** The user's answer to a server's question, or a Failure that shows the question. Nothing is answered for them. */
export function answerQuestion(server: string, question: JsonObject, exchange: Exchange): JsonObject {
  const fields = fieldsOf(question);
  const answer = answerFor(Object.keys(fields), exchange);
  if (answer === "decline") {
    exchange.questionsAnswered++;
    return { action: "decline" };
  }
  if (!isObject(answer)) throw questionFailure(server, question, exchange.questionsAnswered);
  const given = Object.entries(fields).map(([name, field]) => [name, own(answer, name) ?? field.default] as const);
  const content = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  const missing = requiredOf(question).filter((name) => !Object.hasOwn(content, name));
  if (missing.length > 0) throw questionFailure(server, question, exchange.questionsAnswered, missing);
  exchange.questionsAnswered++;
  exchange.fieldsAnswered.push(...Object.keys(fields));
  return question.mode === "url" ? { action: "accept" } : { action: "accept", content };
}

/** An array answers questions in order. An object answers the first, and a later one only by naming a field of its own. */
function answerFor(asked: string[], { request: { input }, questionsAnswered, fieldsAnswered }: Exchange): unknown {
  if (Array.isArray(input)) return input[questionsAnswered];
  if (!isObject(input)) return questionsAnswered === 0 ? input : undefined;
  const namesItsField = asked.some((name) => Object.hasOwn(input, name) && !fieldsAnswered.includes(name));
  // An answer that names only other fields was meant for another question.
  return namesItsField || (questionsAnswered === 0 && Object.keys(input).length === 0) ? input : undefined;
}

export function questionFailure(server: string, question: JsonObject, answered = 0, missing: string[] = []): Failure {
  const required = requiredOf(question);
  const fields = Object.entries(fieldsOf(question));
  const needed = fields.filter(([name, field]) => required.includes(name) && field.default === undefined);
  const sample = `{${(needed.length > 0 ? needed : fields.slice(0, 1)).map(([name]) => `${JSON.stringify(name)}:…`)}}`;
  const input = answered === 0 ? sample : `[${"{…},".repeat(answered)}${sample}]`;
  const lines = [
    `The server "${server}" asks: ${question.message}`,
    ...(typeof question.url === "string" ? [`  Open ${question.url}`] : []),
    ...fields.map(([name, field]) => `  ${describeField(name, field, required.includes(name))}`),
    ...(missing.length > 0 ? [`The answer lacks ${missing.join(", ")}.`] : []),
    `The call may have partly run. To answer, call again with --input '${input.replaceAll("'", "'\\''")}'` +
      (answered === 0 ? `, or with --input '"decline"'.` : ", one answer for each question in turn."),
  ];
  return new Failure("input_required", lines.join("\n"));
}

function describeField(name: string, field: JsonObject, required: boolean): string {
  const choices = field.enum ?? field.oneOf ?? field.items;
  const traits = [
    [field.type, choices && JSON.stringify(choices)].filter(Boolean).join(" "),
    required && "required",
    field.default !== undefined && `default ${JSON.stringify(field.default)}`,
  ];
  const meaning = field.description ?? field.title;
  return `${name} (${traits.filter(Boolean).join(", ")})${meaning ? `: ${meaning}` : ""}`;
}

function fieldsOf({ requestedSchema: schema }: JsonObject): Record<string, JsonObject> {
  const properties = isObject(schema) && isObject(schema.properties) ? schema.properties : {};
  return Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, isObject(field) ? field : {}]));
}

function requiredOf({ requestedSchema: schema }: JsonObject): string[] {
  return isObject(schema) && Array.isArray(schema.required) ? schema.required.map(String) : [];
}

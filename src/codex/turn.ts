import { isObject, type JsonObject, parseOrUndefined } from "../json/values.ts";
import { MIB } from "../limits.ts";
import type { Line } from "./lines.ts";

/** Codex puts up to 1 MiB of a command's output in one event, and JSON can make that six times longer. */
export const MAX_EVENT_LENGTH = 8 * MIB;
export const MAX_ERRORS = 10;
export const MAX_DIAGNOSTIC_LENGTH = 8000;

/** What is kept of Codex's events. Its size does not depend on how many there were. */
export interface Turn {
  threadId?: string;
  status?: "completed" | "failed";
  usage?: JsonObject;
  /** The latest agent message. */
  message: string;
  isMessageLost: boolean;
  /** The latest distinct errors. Codex recovers from some, so they do not decide the status. */
  errors: string[];
  /** The end of whatever was not an event. */
  otherOutput: string;
}

export function emptyTurn(): Turn {
  return { message: "", isMessageLost: false, errors: [], otherOutput: "" };
}

/** Updates `turn` with one line of `codex exec --json`. Returns a description of the work it reports, if any. */
export function recordLine(turn: Turn, { text, isCut }: Line): string | undefined {
  if (isCut) {
    // An earlier message must not pass for the final one.
    if (text.slice(0, 200).includes('"type":"agent_message"')) {
      turn.message = "";
      turn.isMessageLost = true;
    }
    return recordError(turn, `Skipped a line of more than ${MAX_EVENT_LENGTH} characters.`);
  }
  const event = text.startsWith("{") ? parseOrUndefined(text) : undefined;
  if (isObject(event)) return recordEvent(turn, event);
  if (text) turn.otherOutput = keepEnd(`${turn.otherOutput}${text}\n`);
  return undefined;
}

export function keepEnd(text: string): string {
  return text.length > MAX_DIAGNOSTIC_LENGTH ? `…${text.slice(1 - MAX_DIAGNOSTIC_LENGTH)}` : text;
}

function recordEvent(turn: Turn, event: JsonObject): string | undefined {
  switch (event.type) {
    case "thread.started":
      turn.threadId = textOf(event.thread_id) || turn.threadId;
      return `thread_id=${turn.threadId}`;
    case "item.started":
    case "item.updated":
    case "item.completed":
      return isObject(event.item) ? recordItem(turn, event.item, event.type.slice("item.".length)) : undefined;
    case "turn.completed":
      turn.status ??= "completed";
      turn.usage = isObject(event.usage) ? event.usage : undefined;
      return undefined;
    case "turn.failed":
      turn.status = "failed";
      return recordError(turn, isObject(event.error) ? event.error.message : event.error);
    case "error":
      return recordError(turn, event.message);
    default:
      return undefined;
  }
}

function recordItem(turn: Turn, item: JsonObject, stage: string): string {
  if (item.type === "error") return recordError(turn, item.message);
  if (item.type === "agent_message" && stage === "completed") {
    turn.message = textOf(item.text);
    turn.isMessageLost = false;
  }
  const subject = textOf(item.command ?? item.text ?? item.query ?? item.tool);
  return `${textOf(item.type)} ${stage}${subject && `: ${subject}`}`;
}

function recordError(turn: Turn, message: unknown): string {
  const error = textOf(message).slice(0, MAX_DIAGNOSTIC_LENGTH) || "Codex gave no reason.";
  turn.errors = [...turn.errors.filter((earlier) => earlier !== error), error].slice(-MAX_ERRORS);
  return `error: ${error}`;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

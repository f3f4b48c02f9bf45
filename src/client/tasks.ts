import { ProtocolError } from "@modelcontextprotocol/client";
import { OPEN_OBJECT } from "../json/bytes.ts";
import { members, slice } from "../json/navigate.ts";
import { isObject, type JsonObject } from "../json/values.ts";
import { ignore, sleep, within } from "../streams/waiting.ts";
import { type Exchange, Silence } from "./exchange.ts";
import { answerAll, send } from "./invoke.ts";
import type { Session } from "./session.ts";
import { fieldOf, type Reply } from "./transport/envelope.ts";
import { WireError } from "./transport/wire-error.ts";

const DEFAULT_POLL_MS = 500;
const SHORTEST_POLL_MS = 20;
const CANCEL_MS = 500;

/** Polls a tool that runs as a task until it has a result. A task that we stop waiting for is cancelled. */
export async function followTask(session: Session, exchange: Exchange, created: Reply): Promise<Reply> {
  const task = session.isModern ? summaryOf(created) : (fieldOf(created, "task") as JsonObject | null);
  const taskId = task?.taskId;
  if (!task || typeof taskId !== "string") throw new WireError("bad_reply", "started a task without naming it");
  try {
    return await poll(session, exchange, taskId, task);
  } catch (error) {
    await within(CANCEL_MS, session.client.request({ method: "tasks/cancel", params: { taskId } }).catch(ignore));
    throw error;
  }
}

async function poll(session: Session, exchange: Exchange, taskId: string, first: JsonObject): Promise<Reply> {
  const limit = exchange.silenceLimitMs;
  const answered = new Set<string>();
  let [news, newsAt, updates] = ["", 0, 0];
  for (let task = first; ; ) {
    const { status, statusMessage, lastUpdatedAt, pollIntervalMs, pollInterval } = task;
    const state = `${status} ${statusMessage} ${lastUpdatedAt}`;
    if (state !== news) {
      [news, newsAt] = [state, performance.now()];
      const message = session.server.redact(String(statusMessage ?? status));
      exchange.events.push({ type: "progress", progress: ++updates, message });
    } else if (performance.now() - newsAt > limit) throw new Silence();
    // Up to 2025-11-25 this request brings the task's questions as well as its result.
    if (!session.isModern && status !== "working") return send(session, exchange, "tasks/result", { taskId });
    const interval = Number(pollIntervalMs ?? pollInterval) || DEFAULT_POLL_MS;
    if (task !== first || status === "working")
      await sleep(Math.max(SHORTEST_POLL_MS, Math.min(interval, limit)), exchange.signal);

    const reply = await send(session, exchange, "tasks/get", { taskId });
    task = summaryOf(reply);
    if (!session.isModern || task.status === "working") continue;
    if (task.status !== "input_required") return outcomeOf(reply, task);
    const asked = fieldOf(reply, "inputRequests");
    const open = Object.entries(isObject(asked) ? asked : {}).filter(([key]) => !answered.has(key));
    for (const [key] of open) answered.add(key);
    const inputResponses = await answerAll(session, exchange, Object.fromEntries(open));
    if (inputResponses) await send(session, exchange, "tasks/update", { taskId, inputResponses });
  }
}

/** Everything but the result, which stays bytes. */
function summaryOf(reply: Reply): JsonObject {
  const names = ["taskId", "status", "statusMessage", "lastUpdatedAt", "pollIntervalMs", "pollInterval", "error"];
  return Object.fromEntries(names.map((name) => [name, fieldOf(reply, name)]));
}

function outcomeOf({ json, fields }: Reply, { status, statusMessage, error }: JsonObject): Reply {
  const result = fields.get("result");
  if (status === "completed" && result && json.bytes[result.start] === OPEN_OBJECT) {
    const bytes = slice(json.bytes, result);
    return { json: { ...json, bytes }, fields: members(bytes, 0) };
  }
  if (isObject(error)) throw new ProtocolError(Number(error.code), String(error.message), error.data);
  throw new WireError(
    "bad_reply",
    `ended the task as ${status} with no result${statusMessage ? `: ${statusMessage}` : ""}`,
  );
}

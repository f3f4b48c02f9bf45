import type { CallToolRequestOptions, Tool as SdkTool } from "@modelcontextprotocol/client";
import { isObject, type JsonObject } from "../json/values.ts";
import { MAX_TIMER_MS } from "../limits.ts";
import type { Tool } from "../manifest/types.ts";
import { sleep } from "../streams/waiting.ts";
import { GATEWAY_KEYS } from "./events.ts";
import { EXCHANGE, type Exchange, type Tagged } from "./exchange.ts";
import type { Session } from "./session.ts";
import { fieldOf, type Reply } from "./transport/envelope.ts";
import { WireError } from "./transport/wire-error.ts";

const MAX_ROUNDS = 100;
/** A round that asks for nothing only means "come back later". */
const IDLE_ROUND_MS = 250;
/** Lets a gateway's own timeout, with its fuller report, come first. */
const GATEWAY_MARGIN_MS = 2000;

/** Makes one call, through as many rounds as the server asks for, and gives its final result. */
export async function invoke(session: Session, tool: Tool, exchange: Exchange): Promise<Reply> {
  const params = paramsFor(session, tool, exchange);
  let continuation: JsonObject = {};
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const reply = await send(session, exchange, tool.method ?? "tools/call", { ...params, ...continuation }, tool);
    session.assumed = false;
    const kind = fieldOf(reply, "resultType");
    if (kind === "task" || (params.task && reply.fields.has("task"))) {
      return (await import("./tasks.ts")).followTask(session, exchange, reply);
    }
    if (kind !== "input_required") return reply;
    const inputResponses = await answerAll(session, exchange, fieldOf(reply, "inputRequests"));
    if (!inputResponses) await sleep(IDLE_ROUND_MS, exchange.signal);
    continuation = { inputResponses, requestState: fieldOf(reply, "requestState") };
  }
  throw new WireError("bad_reply", `still asked for more after ${MAX_ROUNDS} rounds`);
}

export async function answerAll(
  session: Session,
  exchange: Exchange,
  requests: unknown,
): Promise<JsonObject | undefined> {
  const answers: [string, unknown][] = [];
  for (const [key, request] of Object.entries(isObject(requests) ? requests : {})) {
    const { method, params } = isObject(request) ? request : ({} as JsonObject);
    answers.push([key, await session.answer(method, isObject(params) ? params : {}, exchange)]);
  }
  return answers.length > 0 ? Object.fromEntries(answers) : undefined;
}

/** Sends one request of a call. Its result comes back as bytes. */
export async function send(
  { client, server }: Session,
  exchange: Exchange,
  method: string,
  params: JsonObject,
  tool?: Tool,
): Promise<Reply> {
  const tagged: Tagged = { ...params, [EXCHANGE]: exchange };
  const options: CallToolRequestOptions = {
    signal: exchange.signal,
    timeout: MAX_TIMER_MS,
    onprogress({ progress, total, message }) {
      exchange.heard();
      exchange.events.push({ type: "progress", progress, total, message: message && server.redact(message) });
    },
  };
  // callTool adds the headers that the schema asks for. Given the definition, it needs no tools/list for that.
  const toolDefinition = tool && { name: tool.name, inputSchema: tool.parameters as SdkTool["inputSchema"] };
  const answer: Promise<JsonObject> =
    method === "tools/call" && toolDefinition
      ? client.callTool({ ...tagged, name: toolDefinition.name }, { ...options, toolDefinition })
      : client.request({ method, params: tagged }, options);
  const limit = exchange.silenceLimitMs + (server.entry.gateway ? GATEWAY_MARGIN_MS : 0);
  return (await exchange.unlessSilentFor(limit, answer)).reply as Reply;
}

function paramsFor({ isModern, server, transport }: Session, tool: Tool, { request }: Exchange): JsonObject {
  const _meta = {
    ...(isModern && { "io.modelcontextprotocol/logLevel": "info" }),
    ...(server.entry.gateway && {
      [GATEWAY_KEYS.input]: request.input,
      [GATEWAY_KEYS.timeoutMs]: request.timeoutMs,
      [GATEWAY_KEYS.verbatim]: true,
    }),
  };
  if (tool.method !== undefined && tool.method !== "prompts/get") {
    const { uri, cursor } = JSON.parse(request.args) as JsonObject;
    return { uri, cursor, _meta };
  }
  // The wire puts the arguments' own text here. Only headers need them parsed.
  const args: unknown = isModern && transport === "http" ? JSON.parse(request.args) : {};
  return { name: tool.name, arguments: args, _meta, ...(tool.task && !isModern && { task: {} }) };
}

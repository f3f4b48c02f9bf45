import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { installedBin } from "./executables.js";
import { scratch } from "./scratch.js";

export const REAL_CODEX = installedBin("codex");

const USAGE = { input_tokens: 100, input_tokens_details: { cached_tokens: 40 }, output_tokens: 10, total_tokens: 110 };
const COMPLETED = { type: "response.completed", response: { id: "response", usage: USAGE } };
let callCount = 0;

// A step answers one request from Codex: `(response, requestBody) => void`.

/** Sends these messages and ends the turn. */
export const say = (...texts) => stream([...texts.map(message), COMPLETED]);

/** Makes Codex run a shell command. `options` are further `exec_command` arguments, such as `yield_time_ms`. */
export function shell(cmd, options = {}) {
  const call = { name: "exec_command", arguments: JSON.stringify({ cmd, ...options }) };
  return stream([outputItem({ type: "function_call", call_id: `call_${++callCount}`, ...call }), COMPLETED]);
}

/** Sends these messages and ends the stream early, so that Codex retries. */
export const dropStream = (...texts) => stream(texts.map(message));

export const httpError = (status, text) => (response) => {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message: text } }));
};

export const hang = () => () => {};

const outputItem = (item) => ({ type: "response.output_item.done", item });
const message = (text) => outputItem({ type: "message", role: "assistant", content: [{ type: "output_text", text }] });

const stream = (events) => (response) => {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
};

/** A model on loopback that answers each request with the next of `steps`. More can be pushed onto `model.steps`. */
export async function startMockModel(...steps) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    requests.push(body);
    (steps.shift() ?? httpError(400, "The mock model has no step left."))(response, body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    steps,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** What the model was told about each command of the thread so far, after Codex's truncation. */
export const commandOutputs = (request) =>
  request.input.filter((item) => item.type === "function_call_output").map((item) => item.output);

/** The text of each message from `role`. Codex's own context comes first, the latest prompt last. */
export const messageTexts = (request, role = "user") =>
  request.input.filter((item) => item.role === role).flatMap((item) => item.content.flatMap((part) => part.text ?? []));

/**
 * A scratch HOME whose Codex reaches only `model`, and a git repository to work in.
 * `config` is TOML for config.toml, in dotted keys. `files` are relative to `root`.
 */
export function codexScratch(model, { config = "", files = {} } = {}) {
  const toml = `
model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
analytics.enabled = false
features.plugins = false
${config}
[model_providers.mock]
name = "mock"
base_url = "${model.url}"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 1
`;
  const root = scratch({ "home/.codex/config.toml": toml, ...files });
  const [home, codexHome, workspace] = ["home", "home/.codex", "workspace"].map((name) => join(root, name));
  const env = { PATH: process.env.PATH, HOME: home, CODEX_HOME: codexHome, MOCK_API_KEY: "dummy" };
  execFileSync("git", ["init", "--quiet", workspace], { env, stdio: "pipe" });
  return { root, home, codexHome, workspace, env };
}

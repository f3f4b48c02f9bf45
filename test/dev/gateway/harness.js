import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { until } from "../../support/executables.js";
import { createProject, events, ok, rawStdio } from "../../support/project.js";

export const TOKEN = "a-token-for-the-tests";
export const HEADERS = {
  authorization: `Bearer ${TOKEN}`,
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};

export const callOf = (name, args = {}, { id = 1, _meta } = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args, _meta } });

export const textOf = ({ result }) => result.content[0].text;

/** Sends one request on a connection of its own. Unlike fetch, this can set any Host. A null header is left out. */
export function send(url, body, { method = "POST", headers = {} } = {}) {
  const sent = Object.fromEntries(Object.entries({ ...HEADERS, ...headers }).filter(([, value]) => value !== null));
  const request = httpRequest(url, { method, headers: sent, agent: false });
  const reply = new Promise((resolve, reject) => {
    request.on("error", reject).on("response", (response) => {
      const { statusCode: status, headers } = response;
      text(response).then((body) => resolve({ status, headers, body, json: () => JSON.parse(body) }), reject);
    });
  });
  request.end(body);
  const hangUp = () => {
    reply.catch(() => {});
    request.destroy();
  };
  return Object.assign(reply, { hangUp });
}

/** Writes requests one after another on one connection, and reads nothing until the test does. */
export function sendRaw(url, ...bodies) {
  const head = (body) =>
    Object.entries({ ...HEADERS, host: "localhost", "content-length": body.length }).map((pair) => pair.join(": "));
  const socket = connect(Number(new URL(url).port), "127.0.0.1").pause();
  socket.write(bodies.map((body) => ["POST /mcp HTTP/1.1", ...head(body), "", body].join("\r\n")).join(""));
  return socket;
}

/** Starts `tmcp-dev serve` on a free port. The test calls `stop`. */
export async function startGateway(project, flags = [], env = {}) {
  const running = project.start("tmcp-dev", ["serve", "--port", "0", ...flags], {
    env: { TMCP_GATEWAY_TOKEN: TOKEN, ...env },
  });
  const [, url] = await until(() => {
    if (running.child.exitCode !== null) throw new Error(`The gateway exited: ${running.stderr}`);
    return running.stderr.match(/^Serving .* at (\S+)\n/m);
  }, "the gateway to listen");
  return {
    running,
    url,
    call: async (name, args, options) => (await send(url, callOf(name, args, options))).json(),
    audit: () => events(running.stdout.replace(/[^\n]*$/, "")),
    stop(signal = "SIGTERM") {
      running.child.kill(signal);
      return running.done;
    },
  };
}

/** A project that has nothing but the written manifest and the token. */
export async function sandboxFor(project, url, env = {}) {
  const sandbox = createProject({ env: { TMCP_GATEWAY_TOKEN: TOKEN, ...env } });
  ok(await project.dev(["serve", "--write-manifest", sandbox.root, "--url", url]));
  return sandbox;
}

/** Runs `body` with a gateway in front of the scripted stdio server, named "s". */
export async function withGateway(flags, body, serverOptions = {}) {
  const server = rawStdio(serverOptions);
  const project = await createProject({ servers: { s: server.config } }).init();
  const gateway = await startGateway(project, flags);
  try {
    await body({ gateway, project, server });
  } finally {
    await gateway.stop();
  }
}

export const cancellationsAt = (server) =>
  server.received().flatMap(({ method, params }) => (method === "notifications/cancelled" ? [params.requestId] : []));

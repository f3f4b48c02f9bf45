import { commandFor, start, until } from "../support/executables.js";
import { codexScratch, REAL_CODEX, startMockModel } from "../support/mock-model.js";

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "0" } };

/** Runs `body` with a mock model, a scratch Codex home, and a way to start servers that end with it. */
export async function withCodex(options, body) {
  const model = await startMockModel(...(options.steps ?? []));
  const place = codexScratch(model, options);
  const servers = [];
  async function connect(args = [], env = {}) {
    const server = startServer(args, { cwd: place.workspace, env: { ...place.env, CODEX_CMD: REAL_CODEX, ...env } });
    servers.push(server);
    await server.request("initialize", HELLO).reply;
    server.notify("notifications/initialized");
    return server;
  }
  try {
    await body({ model, connect, ...place });
  } finally {
    await Promise.all(servers.map((server) => server.close()));
    model.close();
  }
}

/** A client on bare JSON-RPC, so that tests decide what is sent and how the connection ends. */
function startServer(args, options) {
  const running = start([...commandFor("tmcp-codex"), ...args], { ...options, keepStdin: true });
  const send = (message) => running.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const messages = () =>
    running.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  let lastId = 0;

  function request(method, params) {
    const id = ++lastId;
    send({ id, method, params });
    return {
      id,
      get reply() {
        return until(() => messages().find((message) => message.id === id), `a reply to ${method}`);
      },
    };
  }
  const begin = (name, args) => request("tools/call", { name, arguments: args, _meta: { progressToken: "token" } });

  return {
    running,
    messages,
    request,
    begin,
    notify: (method, params) => send({ method, params }),
    progress: () => messages().flatMap(({ method, params }) => (method === "notifications/progress" ? params : [])),
    async call(name, args) {
      const { result } = await request("tools/call", { name, arguments: args }).reply;
      return { ...result, text: result.content[0].text, threadId: result.structuredContent?.threadId };
    },
    close() {
      running.child.stdin.end();
      return running.done;
    },
  };
}

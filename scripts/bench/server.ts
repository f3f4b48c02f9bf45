// The benchmark's server, with answers made beforehand so that the time measured is the client's.
// With the argument "stdio" it serves that. Otherwise it prints its port: /mcp has sessions, and /modern speaks 2026-07-28.
import { type Kind, payload } from "./payloads.ts";

interface Message {
  id?: number;
  method: string;
  params: { name?: string; arguments: { message?: string; kind: Kind; bytes: number } };
}

const TOOLS = [
  { name: "echo", inputSchema: { type: "object", properties: { message: { type: "string" } }, required: ["message"] } },
  {
    name: "large",
    inputSchema: { type: "object", properties: { kind: { type: "string" }, bytes: { type: "number" } } },
  },
];
/** Room for the id, which is written over it for each request. */
const ID_FIELD = " ".repeat(12);
let prepared = { key: "", reply: Buffer.alloc(0) };

function replyTo({ id, method, params }: Message, isModern: boolean): string | Buffer<ArrayBuffer> {
  const answer = (result: object): string =>
    JSON.stringify({
      jsonrpc: "2.0",
      id,
      result: isModern ? { resultType: "complete", ttlMs: 0, cacheScope: "public", ...result } : result,
    });
  const capabilities = { tools: {} };
  if (method === "initialize")
    return answer({ protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "bench", version: "1" } });
  if (method === "server/discover" && isModern) return answer({ supportedVersions: ["2026-07-28"], capabilities });
  if (method === "tools/list") return answer({ tools: TOOLS });
  if (method === "ping") return answer({});
  if (method !== "tools/call")
    return JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32601, message: "Method not found" } });
  const { message, kind, bytes } = params.arguments;
  if (params.name === "echo") return answer({ content: [{ type: "text", text: `Echo: ${message}` }] });
  if (prepared.key !== `${kind} ${bytes}`) {
    const parts = [
      Buffer.from('{"result":'),
      ...payload(kind, bytes),
      Buffer.from(`,"jsonrpc":"2.0","id":${ID_FIELD}}`),
    ];
    prepared = { key: `${kind} ${bytes}`, reply: Buffer.concat(parts) };
  }
  prepared.reply.write(String(id).padEnd(ID_FIELD.length), prepared.reply.length - ID_FIELD.length - 1);
  return prepared.reply;
}

if (process.argv[2] === "stdio") {
  for await (const line of console) {
    const message = line === "" ? undefined : (JSON.parse(line) as Message);
    if (message?.id !== undefined) process.stdout.write(`${replyTo(message, false)}\n`);
  }
} else {
  const { createServer } = await import("node:http");
  const { json } = await import("node:stream/consumers");
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(request.method === "DELETE" ? 200 : 405).end();
    const message = (await json(request)) as Message;
    if (message.id === undefined) return response.writeHead(202).end();
    const reply = replyTo(message, request.url === "/modern");
    const session = message.method === "initialize" ? { "mcp-session-id": crypto.randomUUID() } : {};
    return response
      .writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(reply), ...session })
      .end(reply);
  });
  server.listen(0, "127.0.0.1", () => console.log((server.address() as { port: number }).port));
}

import process from "node:process";
import { Server } from "@modelcontextprotocol/sdk/server";
// The SDK's export map gives Deno no types for a path that ends in .js.
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { VERSION } from "../version.ts";
import { callTool } from "./call.ts";
import type { Log } from "./log.ts";
import type { SendProgress } from "./progress.ts";
import type { Settings } from "./settings.ts";
import { listTools } from "./tools.ts";

const FLUSH_MS = 1000;

/** Serves MCP on stdio. Returns once the client has gone, or a signal has come, and every Codex has stopped. */
export async function serve(settings: Settings, log: Log): Promise<void> {
  const server = new Server(
    { name: "tmcp-codex", version: VERSION },
    // The default validator generates code, which the executable forbids.
    { capabilities: { tools: {} }, jsonSchemaValidator: new CfWorkerJsonSchemaValidator() },
  );
  const calls = new Set<Promise<unknown>>();

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools(settings) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    const sendProgress: SendProgress = async (update) => {
      if (progressToken === undefined) return;
      await sendNotification({ method: "notifications/progress", params: { progressToken, ...update } });
    };
    const call = callTool(params, { settings, log, signal, sendProgress }).finally(() => calls.delete(call));
    calls.add(call);
    return call;
  });
  // A parser's message can quote its input, which may be a prompt.
  server.onerror = (error) => log("warning", `could not handle a message from the client (${error.name})`);

  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  // Closing aborts every call. The delay lets replies that are ready go out first.
  const close = () => setImmediate(() => server.close());
  process.stdin.on("end", close).on("error", close);
  process.stdout.on("error", close);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, close);

  await server.connect(new StdioServerTransport());
  await closed;
  await Promise.all([...calls, flushReplies()]);
}

function flushReplies(): Promise<unknown> {
  return new Promise((resolve) => {
    process.stdout.write("", resolve);
    setTimeout(resolve, FLUSH_MS);
  });
}

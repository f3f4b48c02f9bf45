import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { isObject } from "../../json/values.ts";
import { enabledTools } from "../../manifest/project.ts";
import type { Manifest, Tool } from "../../manifest/types.ts";
import { VERSION } from "../../version.ts";
import { GATEWAY_NAME } from "../init/survey.ts";
import { RpcError } from "./messages.ts";
import type { Relay, SendProgress } from "./relay.ts";
import { serversInUse } from "./sandbox-manifest.ts";
import { RESULT_BYTES, Switchboard } from "./switchboard.ts";

/** Starts the one MCP server that every caller shares, and gives the way to it. */
export async function connectServer(relay: Relay): Promise<Switchboard> {
  const switchboard = new Switchboard();
  const server = new Server(
    { name: GATEWAY_NAME, version: VERSION },
    {
      capabilities: { tools: {} },
      instructions: instructionsOf(relay.project().manifest),
      // The default validator generates code, which the executable forbids.
      jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
    },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: enabledTools(relay.project().manifest).map(definitionOf),
  }));
  // A registered handler's result would be parsed and checked, and this one's must stay the server's own bytes.
  server.fallbackRequestHandler = async ({ method }, { requestId, sendNotification, _meta }) => {
    if (method !== "tools/call") throw new RpcError(ErrorCode.MethodNotFound, "usage", "Method not found");
    const { request, channel } = switchboard.originOf(requestId);
    const progressToken = _meta?.progressToken;
    const sendProgress: SendProgress = async (update) => {
      if (progressToken === undefined) return;
      await sendNotification({ method: "notifications/progress", params: { progressToken, ...update } });
    };
    return { [RESULT_BYTES]: await relay.call(request, sendProgress, channel.signal) };
  };
  await server.connect(switchboard);
  return switchboard;
}

function definitionOf({ alias, description, parameters, annotations }: Tool) {
  // Strict clients turn down a whole list over one schema without this type.
  const inputSchema = { ...(isObject(parameters) && parameters), type: "object" as const };
  return { name: alias, description, inputSchema, annotations };
}

function instructionsOf(manifest: Manifest): string {
  return serversInUse(manifest)
    .flatMap(([name, { instructions }]) => (instructions ? [`# ${name}\n${instructions}`] : []))
    .join("\n\n");
}

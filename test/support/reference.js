import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { REPOSITORY } from "./executables.js";
import { listening } from "./project.js";

const script = (name) => join(REPOSITORY, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** The official reference servers, as a config file lists them. */
export const REFERENCE = {
  everything: { command: "node", args: [script("everything")] },
  filesystem: { command: "node", args: [script("filesystem"), "."] },
  memory: { command: "node", args: [script("memory")], env: { MEMORY_FILE_PATH: "${workspaceFolder}/memory.jsonl" } },
};

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** server-everything over "streamableHttp" or "sse". */
export async function everythingOverHttp(mode, port) {
  const env = { ...process.env, PORT: String(port ?? (await freePort())) };
  const server = await listening(["node", script("everything"), mode], { env });
  return { ...server, url: `http://127.0.0.1:${server.port}/${mode === "sse" ? "sse" : "mcp"}` };
}

// Runs a `tmcp` built with --aot-record-order through the calls that agents make most.
// Arguments: that executable, and an empty folder. It prints the order files, the most important first.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBenchServer } from "./bench/start-server.ts";

const [executable = "", folder = ""] = process.argv.slice(2);
const server = await startBenchServer();
const parameters = {
  type: "object",
  properties: { message: { type: "string" }, mode: { enum: ["a"] } },
  required: ["message"],
};
const mcpServers = {
  local: { command: process.execPath, args: [server.script, "stdio"], protocolVersion: "2025-11-25" },
  session: { url: `${server.origin}/mcp`, headers: { "X-Key": "${KEY}" }, protocolVersion: "2025-11-25" },
  modern: { url: `${server.origin}/modern`, protocolVersion: "2026-07-28" },
};
const tools = Object.keys(mcpServers).map((name) => [
  name,
  { enabled: true, description: "Echo. It does.", parameters, server: name, name: "echo" },
]);
mkdirSync(join(folder, "terminal-mcp"));
writeFileSync(
  join(folder, "terminal-mcp/tools.json"),
  JSON.stringify({ version: 1, mcpServers, mcpTools: Object.fromEntries(tools) }),
);

const RUNS: [args: string[], keepAlive: string][] = [
  [["list"], "0"],
  [["call", "local", '{"message":"hi"}'], "1"],
  [["call", "local", "message=hi", "--format", "text"], "1"],
  [["call", "session", '{"message":"hi"}'], "0"],
  [["call", "modern", "message=hi", "--format", "data"], "0"],
  [["call", "local", "message=hi", "--format", "ndjson"], "0"],
];

function run(args: string[], keepAlive: string, orderFile: string): void {
  const env = {
    XDG_RUNTIME_DIR: folder,
    HOME: folder,
    KEY: "key",
    TMCP_KEEP_ALIVE: keepAlive,
    BUN_AOT_ORDER_OUT: orderFile,
  };
  const { success, stderr } = Bun.spawnSync([executable, ...args], { cwd: folder, env });
  if (!success) throw new Error(`tmcp ${args.join(" ")} failed: ${stderr}`);
}

try {
  const files = RUNS.map(([args, keepAlive], index) => {
    const file = join(folder, `order-${index}`);
    // The keeper inherits the variable, so it is started by a run whose file is not used.
    if (keepAlive !== "0") run(args, keepAlive, join(folder, "unused"));
    run(args, keepAlive, file);
    return file;
  });
  console.log(files.join(","));
} finally {
  server.stop();
}

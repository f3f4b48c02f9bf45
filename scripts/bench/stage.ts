import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { compile } from "../compile.ts";
import { type Job, type Place, run } from "./measure.ts";
import { type Peers, startPeers } from "./peers.ts";
import { startBenchServer } from "./start-server.ts";

/** A scratch project with the reference servers and the benchmark's own, and all that is timed in it. */
export interface Stage {
  place: Place;
  origin: string;
  peers: Peers | undefined;
  servers: Record<"everything" | "quick", { command: string; args: string[] }>;
  empty: Job;
  /** The least that a `list` could do. */
  reader: Job;
  /** Writes a file of the project and gives its path. */
  write(name: string, content: unknown): string;
  close(): void;
}

const READER = `import { readFileSync, writeSync } from "node:fs";
writeSync(1, Object.keys(JSON.parse(readFileSync("terminal-mcp/tools.json", "utf8")).mcpTools).join());`;

export const COLD = { TMCP_KEEP_ALIVE: "0" };
export const built = (name: string): string => resolve("dist", name);

function reference(name: string, ...args: string[]): { command: string; args: string[] } {
  return {
    command: Bun.which("node") ?? "node",
    args: [resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  };
}

export async function openStage(withPeers: boolean): Promise<Stage> {
  const cwd = mkdtempSync(join(tmpdir(), "bench-"));
  const place = { cwd, env: { PATH: process.env.PATH ?? "", HOME: cwd, TMPDIR: cwd } };
  const write = (name: string, content: unknown): string => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
    return join(cwd, name);
  };
  await compile(write("empty.ts", ""), join(cwd, "empty"), "aot");
  await compile(write("reader.js", READER), join(cwd, "reader"), "aot");
  const { origin, script, stop } = await startBenchServer();
  const servers = {
    everything: reference("everything"),
    quick: { command: process.execPath, args: [script, "stdio"] },
  };
  const remote = { http: { url: `${origin}/mcp` }, modern: { url: `${origin}/modern` } };
  write(".mcp.json", {
    mcpServers: { ...servers, filesystem: reference("filesystem", "."), memory: reference("memory"), ...remote },
  });
  run({ argv: [built("tmcp-dev"), "init"] }, place);
  const peers = withPeers ? startPeers(servers.everything, remote.http.url, place) : undefined;
  const close = (): void => {
    run({ argv: [built("tmcp-dev"), "stop", "--all"] }, place);
    peers?.stop();
    stop();
    rmSync(cwd, { recursive: true, force: true });
  };
  return {
    place,
    origin,
    peers,
    servers,
    empty: { argv: [join(cwd, "empty")] },
    reader: { argv: [join(cwd, "reader")] },
    write,
    close,
  };
}

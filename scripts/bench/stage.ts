import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { compile, ROLES } from "../compile.ts";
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
const INSTALLED = resolve(".cache/bench/installed");
export const built = (name: string): string => join(INSTALLED, name);

/**
 * How a file was written decides the size of its cached pages, which moves an empty executable's time by a fifth.
 * So all that is timed is unpacked from one archive, as the installer does it.
 */
function install(yardsticks: string): void {
  rmSync(INSTALLED, { recursive: true, force: true });
  mkdirSync(INSTALLED, { recursive: true });
  const files = ["-C", resolve("dist"), ...ROLES, "bytecode/tmcp", "-C", yardsticks, "empty", "reader"];
  execFileSync("sh", ["-c", 'tar -cf - "$@" | tar -xf -', "sh", ...files], { cwd: INSTALLED });
}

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
  install(cwd);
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
    empty: { argv: [built("empty")] },
    reader: { argv: [built("reader")] },
    write,
    close,
  };
}

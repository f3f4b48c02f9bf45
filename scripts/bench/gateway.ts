// What the gateway costs: replies under load, memory over many calls, and the time added to one call.

import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { MANIFEST_PATH, type Manifest } from "../../src/manifest/types.ts";
import { median } from "./measure.ts";

const UPSTREAM = join(import.meta.dirname, "../../test/fixtures/raw-server.js");
const TOKEN = "the-benchmark-token";
const CALLERS = 200;
const ROUNDS = 10;
const CALLS_PER_ROUND = 10_000;
/** The heap and the JIT settle during these. */
const WARM_UP_ROUNDS = 2;
const LOAD_LIMIT_MS = 120_000;
const CALL_LIMIT_MS = 20_000;
const TIMED_CALLS = 2000;
const MOST_ADDED_MS = 2;
const MOST_GROWTH = 0.1;

interface Row {
  name: string;
  value: string;
  target: string;
  met: boolean;
}

/** Sends one JSON-RPC message and gives the text of its reply. */
type Send = (message: string) => Promise<string>;

export async function benchGateway(dist: string): Promise<Row[]> {
  const root = mkdtempSync(join(tmpdir(), "tmcp-bench-gateway-"));
  const children: ChildProcessWithoutNullStreams[] = [];
  const start = (file: string, args: string[]): ChildProcessWithoutNullStreams => {
    const child = spawn(file, args, {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: root, TMCP_GATEWAY_TOKEN: TOKEN },
    });
    children.unshift(child);
    return child;
  };
  try {
    const port = await announced(start("node", [UPSTREAM, '{"http":"json"}']).stdout, /port (\d+)/);
    const upstreamUrl = `http://127.0.0.1:${port}/mcp`;
    mkdirSync(dirname(join(root, MANIFEST_PATH)));
    writeFileSync(join(root, MANIFEST_PATH), JSON.stringify(manifestFor(upstreamUrl)));
    const gateway = start(resolve(dist, "tmcp-dev"), ["serve", "--port", "0"]);
    gateway.stdout.resume();
    const viaGateway = overHttp(await announced(gateway.stderr, / at (http\S+)/), { authorization: `Bearer ${TOKEN}` });
    const direct = { http: await httpSession(upstreamUrl), stdio: overStdio(start("node", [UPSTREAM])) };
    return [
      await addedTime("HTTP", direct.http, viaGateway, "http__echo"),
      await addedTime("stdio", direct.stdio, viaGateway, "stdio__echo"),
      ...(await underLoad(viaGateway, gateway.pid as number)),
    ];
  } finally {
    for (const child of children) if (child.kill()) await once(child, "exit");
    rmSync(root, { recursive: true, force: true });
  }
}

function manifestFor(url: string): Manifest {
  const protocolVersion = "2025-11-25";
  const parameters = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const tool = { enabled: true, name: "echo", parameters };
  return {
    version: 1,
    mcpServers: {
      http: { url, transport: "http", protocolVersion },
      stdio: { command: "node", args: [UPSTREAM], protocolVersion },
    },
    mcpTools: { http__echo: { ...tool, server: "http" }, stdio__echo: { ...tool, server: "stdio" } },
  };
}

/** The two ways take turns, so that a busy moment slows both. */
async function addedTime(kind: string, direct: Send, viaGateway: Send, alias: string): Promise<Row> {
  const times = { direct: [] as number[], gateway: [] as number[] };
  for (let n = 0, deadline = Date.now() + CALL_LIMIT_MS; n < TIMED_CALLS && Date.now() < deadline; n++) {
    times.direct.push(await timed(direct, "echo", n));
    times.gateway.push(await timed(viaGateway, alias, n));
  }
  const [before, after] = [median(times.direct), median(times.gateway)];
  return {
    name: `gateway: added to the median call, ${kind} server`,
    value: `${(after - before).toFixed(2)} ms (${before.toFixed(2)} direct, ${after.toFixed(2)} through it)`,
    target: `at most ${MOST_ADDED_MS} ms`,
    met: after - before <= MOST_ADDED_MS,
  };
}

async function timed(send: Send, name: string, n: number): Promise<number> {
  const startedAt = performance.now();
  if ((await echo(send, name, n)) !== "right") throw new Error(`${name} gave no reply, or a wrong one.`);
  return performance.now() - startedAt;
}

async function underLoad(send: Send, pid: number): Promise<Row[]> {
  const counts = { right: 0, lost: 0, crossed: 0 };
  const memory: number[] = [];
  const startedAt = Date.now();
  let sent = 0;
  const caller = async (until: number): Promise<void> => {
    while (sent < until && Date.now() - startedAt < LOAD_LIMIT_MS) {
      const n = sent++;
      const outcome = await echo(send, n % 2 === 0 ? "http__echo" : "stdio__echo", n);
      counts[outcome]++;
    }
  };
  for (let round = 1; round <= ROUNDS; round++) {
    await Promise.all(Array.from({ length: CALLERS }, () => caller(round * CALLS_PER_ROUND)));
    memory.push(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024);
  }
  const rate = Math.round((sent * 1000) / (Date.now() - startedAt));
  const settled = memory.slice(WARM_UP_ROUNDS);
  const [early, late] = [median(settled.slice(0, settled.length / 2)), median(settled.slice(settled.length / 2))];
  return [
    {
      name: `gateway: ${CALLERS} concurrent callers`,
      value: `${sent} calls at ${rate} a second, ${counts.lost} lost, ${counts.crossed} crossed`,
      target: "none lost or crossed",
      met: counts.right === sent,
    },
    {
      name: `gateway: memory over ${sent} calls`,
      value: `${early.toFixed(0)} MiB in the first half, ${late.toFixed(0)} MiB in the second`,
      target: `flat, within ${MOST_GROWTH * 100}%`,
      met: sent === ROUNDS * CALLS_PER_ROUND && late <= early * (1 + MOST_GROWTH),
    },
  ];
}

/** Ids repeat on purpose, as those of separate callers do. */
async function echo(send: Send, name: string, n: number): Promise<"right" | "lost" | "crossed"> {
  const id = n % 3;
  const request = { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: { n } } };
  try {
    const reply = JSON.parse(await send(JSON.stringify(request)));
    return reply.result.content[0].text === `{"n":${n}}` && reply.id === id ? "right" : "crossed";
  } catch {
    return "lost";
  }
}

function post(url: string, headers: Record<string, string>, body: string): Promise<Response> {
  return fetch(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body,
    signal: AbortSignal.timeout(CALL_LIMIT_MS),
  });
}

function overHttp(url: string, headers: Record<string, string>): Send {
  return async (message) => (await post(url, headers, message)).text();
}

async function httpSession(url: string): Promise<Send> {
  const { headers } = await post(url, {}, '{"jsonrpc":"2.0","id":0,"method":"initialize"}');
  return overHttp(url, { "mcp-session-id": headers.get("mcp-session-id") ?? "" });
}

/** For one message at a time. */
function overStdio({ stdin, stdout }: ChildProcessWithoutNullStreams): Send {
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
  return async (message) => {
    stdin.write(`${message}\n`);
    return (await lines.next()).value;
  };
}

/** The first group of the first line that matches. */
function announced(input: NodeJS.ReadableStream, pattern: RegExp): Promise<string> {
  return new Promise((found, reject) => {
    const giveUp = (): void => reject(new Error(`A server never printed ${pattern}.`));
    setTimeout(giveUp, CALL_LIMIT_MS).unref();
    createInterface({ input })
      .on("close", giveUp)
      .on("line", (line) => {
        const [, group] = line.match(pattern) ?? [];
        if (group) found(group);
      });
  });
}

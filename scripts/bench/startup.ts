import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CAPABILITIES } from "../../src/client/sdk-client.ts";
import { MANIFEST_PATH, type Manifest } from "../../src/manifest/types.ts";
import { type Job, race } from "./measure.ts";
import { milliseconds, type Table, times, verdict } from "./report.ts";
import { built, COLD, type Stage } from "./stage.ts";

const ECHOED = "Echo: hi";
/** A server does more for a client that offers more. Roots are left out, since a file could not answer for them. */
const capabilities = { ...CAPABILITIES, roots: undefined };
const HANDSHAKE = [
  {
    id: 0,
    method: "initialize",
    params: { protocolVersion: "2025-11-25", capabilities, clientInfo: { name: "bench", version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: 1, method: "tools/call", params: { name: "echo", arguments: { message: "hi" } } },
];

interface Work {
  name: string;
  args: string[];
  expect: string;
  rounds: number;
  env?: Record<string, string>;
  /** A project folder other than the stage's own. */
  folder?: string;
  target?: number;
  /** The server doing the same with no client, whose time is taken off. */
  alone?: Job;
  mcporter?: string[];
  mcpc?: string[];
}

/** A project whose manifest repeats the reference servers' tools until it has this many. */
function projectWith(count: number, { place, write }: Stage): string {
  const manifest = JSON.parse(readFileSync(join(place.cwd, MANIFEST_PATH), "utf8")) as Manifest;
  const real = Object.entries(manifest.mcpTools).filter(
    ([, { server, method }]) => !method && /^(?:everything|filesystem|memory)$/.test(server),
  );
  const tools = Array.from({ length: count }, (_, index) => {
    const [alias, tool] = real[index % real.length] as (typeof real)[number];
    return [index < real.length ? alias : `${alias}${index}`, tool];
  });
  write(`${count}/${MANIFEST_PATH}`, { ...manifest, mcpTools: Object.fromEntries(tools) });
  return join(place.cwd, String(count));
}

function works(stage: Stage): Work[] {
  const input = stage.write(
    "handshake",
    HANDSHAKE.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
  );
  const alone = (name: keyof Stage["servers"]): Job => ({
    argv: [stage.servers[name].command, ...stage.servers[name].args],
    input,
    expect: ECHOED,
  });
  const echo = (server: string) => ({
    args: ["call", `${server}__echo`, '{"message":"hi"}'],
    expect: ECHOED,
    rounds: 300,
  });
  const mcporter = (server: string): string[] => ["call", `${server}.echo`, "message=hi"];
  const mcpc = (server: string): string[] => [`@${server}`, "tools-call", "echo", "message:=hi"];
  const [few, many] = [projectWith(40, stage), projectWith(5000, stage)];
  return [
    {
      name: "`list`, 40 tools",
      args: ["list"],
      expect: "everything__echo(",
      rounds: 300,
      folder: few,
      target: 1.7,
      mcpc: ["@everything", "tools-list"],
    },
    { name: "`list`, 5,000 tools", args: ["list"], expect: "5000 tools", rounds: 30, folder: many },
    {
      name: "`list WORDS`, 5,000 tools",
      args: ["list", "rename", "file"],
      expect: "move_file",
      rounds: 10,
      folder: many,
    },
    {
      name: "kept call, server-everything",
      ...echo("everything"),
      target: 2,
      mcporter: mcporter("everything"),
      mcpc: mcpc("everything"),
    },
    { name: "kept call, 5,000 tools", ...echo("everything"), rounds: 30, folder: many },
    { name: "kept call, HTTP", ...echo("http"), mcpc: mcpc("http") },
    { name: "cold call, HTTP with a session", ...echo("http"), env: COLD, target: 4.4, mcporter: mcporter("http") },
    { name: "cold call, HTTP at 2026-07-28", ...echo("modern"), env: COLD, target: 4.4 },
    {
      name: "cold call, stdio, beyond the server's own time",
      ...echo("quick"),
      rounds: 100,
      env: COLD,
      target: 4.4,
      alone: alone("quick"),
    },
    {
      name: "cold call, server-everything, beyond its own time",
      ...echo("everything"),
      rounds: 60,
      env: COLD,
      target: 4.4,
      alone: alone("everything"),
    },
  ];
}

/** Whole commands, each as a multiple of an empty executable timed in the same rounds. */
export function benchStartup(stage: Stage): Table {
  const { empty, peers } = stage;
  const table: Table = {
    title: "Commands",
    head: ["Work", "Empty", "tmcp", "Target", "Cross-compiled", "mcporter", "mcpc"],
    rows: [],
  };
  for (const work of works(stage)) {
    const { args, env, expect, alone, target } = work;
    const place = { ...stage.place, cwd: work.folder ?? stage.place.cwd };
    const job = (executable: string): Job => ({ argv: [built(executable), ...args], env, expect });
    const ours = race(
      { empty, aot: job("tmcp"), bytecode: job("bytecode/tmcp"), alone: alone ?? empty },
      work.rounds,
      place,
    );
    const net = (ms: number): number => ms - (alone ? ours.alone.ms : 0);
    const cell = (ms: number | undefined): string =>
      ms === undefined ? "" : `${milliseconds(net(ms))}, ${times(net(ms) / ours.empty.ms)}`;
    const [mcporter, mcpc] = (["mcporter", "mcpc"] as const).map((name) => {
      const peer = work[name] && peers?.[name](...work[name]);
      return peer && race({ peer: { ...peer, expect: expect === ECHOED ? expect : "echo" } }, 11, stage.place).peer.ms;
    });
    const judged = target === undefined ? "" : verdict(`${target}×`, net(ours.aot.ms) / ours.empty.ms <= target);
    table.rows.push([
      work.name,
      milliseconds(ours.empty.ms),
      cell(ours.aot.ms),
      judged,
      cell(ours.bytecode.ms),
      cell(mcporter),
      cell(mcpc),
    ]);
    if (mcporter && mcpc)
      table.bars = [
        ["an empty executable", ours.empty.ms],
        ["tmcp", ours.aot.ms],
        ["mcporter, keep-alive", mcporter],
        ["mcpc, with a session", mcpc],
      ];
  }
  const few = { ...stage.place, cwd: projectWith(40, stage) };
  const floor = race({ empty, reader: stage.reader }, 300, few);
  const least = `${milliseconds(floor.reader.ms)}, ${times(floor.reader.ms / floor.empty.ms)}`;
  table.rows.push([
    "for scale: a program that only parses the 40 tools",
    milliseconds(floor.empty.ms),
    least,
    "",
    "",
    "",
    "",
  ]);
  return table;
}

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Job, race, run } from "./measure.ts";
import { milliseconds, type Table, verdict } from "./report.ts";
import { built, COLD, type Stage } from "./stage.ts";

const BATCH_CALLS = 10_000;
const BATCH_TARGET = 3000;
const SOAK_CALLS = 10_000;
/** Memory that a garbage collector manages is flat within this. */
const FLAT_SHARE = 1.1;
const INITIALIZE_TARGET_MS = 50;

function batches({ place, write }: Stage): string[][] {
  const cases: [name: string, server: string, flags: string[], env?: Record<string, string>][] = [
    ["Batch, kept server-everything", "everything", []],
    ["Batch, kept server-everything, `--jobs 8`", "everything", ["--jobs", "8"]],
    ["Batch, server-everything in process, with its start", "everything", [], COLD],
    ["Batch, kept HTTP server", "http", []],
  ];
  return cases.map(([name, server, flags, env], index) => {
    const lines = Array.from(
      { length: BATCH_CALLS },
      (_, id) => `{"tool":"${server}__echo","args":{"message":"${id}"}}\n`,
    );
    const argv = [
      "bash",
      "-o",
      "pipefail",
      "-c",
      '"$@" | tail -n 2',
      "bash",
      built("tmcp"),
      "call",
      "--batch",
      ...flags,
    ];
    const job: Job = { argv, env, input: write("batch", lines.join("")), expect: '"type":"end","isError":false' };
    const rate = Math.round(BATCH_CALLS / (race({ job }, 3, place).job.ms / 1000));
    return [name, `${rate} calls a second`, index === 0 ? verdict(`${BATCH_TARGET}`, rate >= BATCH_TARGET) : ""];
  });
}

function inits(stage: Stage): string[][] {
  const slow = {
    command: "sh",
    args: ["-c", 'sleep 1; exec "$@"', "sh", stage.servers.quick.command, ...stage.servers.quick.args],
  };
  stage.write("twenty/.mcp.json", {
    mcpServers: Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`s${index}`, slow])),
  });
  const time = (folder: string): string =>
    milliseconds(
      race({ init: { argv: [built("tmcp-dev"), "init"] } }, 3, { ...stage.place, cwd: join(stage.place.cwd, folder) })
        .init.ms,
    );
  return [
    ["`init`, three reference servers and three quick ones", time("."), ""],
    ["`init`, twenty servers that take 1 s each to start", time("twenty"), ""],
  ];
}

/** Each call is a command of its own, and so a socket of its own. */
function soak({ place }: Stage): string[][] {
  const call: Job = { argv: [built("tmcp"), "call", "quick__echo", "message=hi"] };
  run(call, place);
  const { stdout } = run({ argv: [built("tmcp-dev"), "status", "--format", "json"] }, place);
  const { pid } =
    (JSON.parse(stdout).keepers as { server: string; pid: number }[]).find(({ server }) => server === "quick") ?? {};
  const samples = Array.from({ length: 10 }, () => {
    for (let index = 0; index < SOAK_CALLS / 10; index++) run(call, place, false);
    const megabytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1000;
    return { megabytes, descriptors: existsSync("/proc") ? readdirSync(`/proc/${pid}/fd`).length : 0 };
  });
  const peaks = (key: "megabytes" | "descriptors"): [number, number] =>
    [samples.slice(0, 5), samples.slice(5)].map((half) =>
      Math.round(Math.max(...half.map((sample) => sample[key]))),
    ) as [number, number];
  const [memory, descriptors] = [peaks("megabytes"), peaks("descriptors")];
  const isFlat = memory[1] <= memory[0] * FLAT_SHARE && descriptors[1] <= descriptors[0] + 1;
  return [
    [
      "A keeper in the first and second half of 10,000 calls",
      `${memory.join(" and ")} MB; ${descriptors.join(" and ")} descriptors`,
      verdict("flat", isFlat),
    ],
  ];
}

function codexStart({ place, write }: Stage): string[][] {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  const input = write("initialize", `${JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params })}\n`);
  const { ms } = race({ job: { argv: [built("tmcp-codex")], input, expect: "serverInfo" } }, 51, place).job;
  return [
    [
      "`tmcp-codex` starts, answers `initialize` and exits",
      milliseconds(ms),
      verdict(`${INITIALIZE_TARGET_MS} ms`, ms <= INITIALIZE_TARGET_MS),
    ],
  ];
}

export function benchSustained(stage: Stage): Table {
  return {
    title: "Batches, init and long runs",
    head: ["Work", "Result", "Target"],
    rows: [batches, inits, soak, codexStart].flatMap((bench) => bench(stage)),
  };
}

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FORMATS } from "../../src/output/result.ts";
import { type Job, peakMegabytes, piped, race, run } from "./measure.ts";
import { KINDS, type Kind } from "./payloads.ts";
import { milliseconds, type Table, times, verdict } from "./report.ts";
import { built, COLD, type Stage } from "./stage.ts";

const SIZES: [label: string, bytes: number, rounds: number][] = [
  ["5 KB", 5e3, 21],
  ["5 MB", 5e6, 11],
  ["50 MB", 5e7, 5],
  ["500 MB", 5e8, 1],
];
const MEMORY_TARGET_MB = 140;
const TARGETS: [Kind, number][] = [
  ["text", 1.5],
  ["records", 2.5],
];

function jobsFor(
  { origin }: Stage,
  kind: Kind,
  bytes: number,
): { curl: Job; call(format: string, executable?: string): Job } {
  const request = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "large", arguments: { kind, bytes } },
  });
  return {
    curl: { argv: ["curl", "-sf", `${origin}/mcp`, "-d", request] },
    call: (format, executable = "tmcp") => ({
      argv: [built(executable), "call", "http__large", JSON.stringify({ kind, bytes }), "--format", format],
      env: COLD,
    }),
  };
}

interface Usage {
  ms: number;
  megabytes: number;
}

function measure<Name extends string>(jobs: Record<Name, Job>, runs: number, { place }: Stage): Record<Name, Usage> {
  const timings = race(jobs, runs, place);
  const usages = (Object.keys(jobs) as Name[]).map((name) => [
    name,
    { ms: timings[name].ms, megabytes: peakMegabytes(jobs[name], place) },
  ]);
  return Object.fromEntries(usages);
}

const usage = ({ ms, megabytes }: Usage): string => `${milliseconds(ms)}, ${megabytes} MB`;

/** 50 MB over HTTP, beside curl and a peer. */
export function benchFifty(stage: Stage): Table {
  const rows = TARGETS.flatMap(([kind, target]) => {
    const { curl, call } = jobsFor(stage, kind, 5e7);
    const counted = run(
      { argv: ["bash", "-c", '"$@" | wc -c', "bash", ...call("json").argv], env: COLD },
      stage.place,
    ).stdout;
    if (Number(counted) < 5e7) throw new Error(`Only ${counted} bytes of ${kind} came out.`);
    const mcporter = stage.peers?.mcporter("call", "http.large", `kind=${kind}`, "bytes=50000000", "--output", "json");
    const peer = mcporter && measure({ peer: piped(mcporter) }, 3, stage).peer;
    const discarded = (job: Job): Job => ({
      ...job,
      argv: ["bash", "-c", 'exec "$@" >/dev/null', "bash", ...job.argv],
    });
    return Object.entries({ "a pipe": piped, "/dev/null": discarded }).map(([sink, through]) => {
      const jobs = {
        curl: through(curl),
        aot: through(call("json")),
        kept: through({ ...call("json"), env: {} }),
        bytecode: through(call("json", "bytecode/tmcp")),
      };
      const timings = measure(jobs, 15, stage);
      const cell = (timing: Usage): string => `${usage(timing)}, ${times(timing.ms / timings.curl.ms)}`;
      const met = timings.aot.ms / timings.curl.ms <= target && timings.aot.megabytes <= MEMORY_TARGET_MB;
      const others = [cell(timings.kept), cell(timings.bytecode), peer && through === piped ? cell(peer) : ""];
      return [
        `${kind}, into ${sink}`,
        milliseconds(timings.curl.ms),
        cell(timings.aot),
        verdict(`${target}×, ${MEMORY_TARGET_MB} MB`, met),
        ...others,
      ];
    });
  });
  return {
    title: "50 MB over HTTP, as a multiple of curl",
    head: ["Result", "curl", "tmcp, cold", "Target", "Kept (the command alone)", "Cross-compiled", "mcporter"],
    rows,
  };
}

/** Every format on every kind and size, into a pipe. */
export function benchFormats(stage: Stage): Table {
  const rows = KINDS.flatMap((kind) =>
    SIZES.map(([label, bytes, rounds]) => {
      const { curl, call } = jobsFor(stage, kind, bytes);
      const jobs = Object.fromEntries([
        ["curl", piped(curl)],
        ...FORMATS.map((format) => [format, piped(call(format))]),
      ]);
      const { curl: floor, ...formats } = measure<string>(jobs, rounds, stage);
      // The images that --format text saved.
      for (const name of readdirSync(stage.place.cwd).filter((entry) => /^tmcp-\w{6}$/.test(entry))) {
        rmSync(join(stage.place.cwd, name), { recursive: true });
      }
      return [`${kind}, ${label}`, milliseconds(floor?.ms ?? 0), ...Object.values(formats).map(usage)];
    }),
  );
  return {
    title: "Each format: a cold HTTP call into a pipe, with its peak memory",
    head: ["Result", "curl", ...FORMATS],
    rows,
  };
}

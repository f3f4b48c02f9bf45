import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Job {
  argv: string[];
  env?: Record<string, string>;
  /** A file for its stdin. */
  input?: string;
  /** Text that its output must hold, so that a quick failure cannot pass for speed. */
  expect?: string;
}

export interface Timing {
  ms: number;
}

export interface Place {
  cwd: string;
  env: Record<string, string>;
}

const TURNS = 15;

export function run({ argv, env, input, expect }: Job, place: Place, keepOutput = true): Timing & { stdout: string } {
  const started = performance.now();
  const result = Bun.spawnSync(argv, {
    cwd: place.cwd,
    env: { ...place.env, ...env },
    stdio: [input ? Bun.file(input) : "ignore", keepOutput ? "pipe" : "ignore", keepOutput ? "pipe" : "ignore"],
  });
  const ms = performance.now() - started;
  const stdout = result.stdout?.toString() ?? "";
  if (!result.success || (keepOutput && expect !== undefined && !stdout.includes(expect))) {
    throw new Error(`${argv.join(" ")} failed (${result.exitCode}): ${stdout.slice(0, 300)}${result.stderr ?? ""}`);
  }
  return { ms, stdout };
}

/** The jobs take turns, so that a change in the machine's speed affects all alike. Each gets its medians. */
export function race<Name extends string>(jobs: Record<Name, Job>, runs: number, place: Place): Record<Name, Timing> {
  const entries = Object.entries<Job>(jobs).map(([name, job]) => ({ name, job, timings: [] as Timing[] }));
  for (const { job } of entries) run(job, place);
  // A job runs several times in a row, as under hyperfine, so that it is not timed on the caches of the one before.
  const inARow = Math.ceil(runs / TURNS);
  for (let done = 0; done < runs; done += inARow) {
    for (const { job, timings } of entries)
      for (let index = 0; index < inARow; index++) timings.push(run(job, place, false));
  }
  const medians = entries.map(({ name, timings }) => [name, { ms: median(timings.map(({ ms }) => ms)) }]);
  return Object.fromEntries(medians);
}

/** Linux starts a child's peak at its parent's, so the small GNU time has to be that parent. */
export function peakMegabytes(job: Job, place: Place): number {
  const report = join(place.cwd, "peak");
  run({ ...job, argv: ["time", "-f", "%M", "-o", report, ...job.argv] }, place, false);
  return Math.round((Number(readFileSync(report, "utf8")) * 1024) / 1e6);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The job with its output read through a pipe, as an agent's shell or jq reads it. */
export function piped({ argv, env }: Job): Job {
  return { argv: ["bash", "-o", "pipefail", "-c", '"$@" | cat >/dev/null', "bash", ...argv], env };
}

// Every check and test. `npm test -- LANE…` runs only those lanes, after the checks and the build.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";

const TEST_TIMEOUT_MS = 180_000;
const ON_THEIR_OWN = ["e2e", "conformance", "release", "boundary", "docs", "support", "fixtures"];
const unitFolders = readdirSync("test").filter((folder) => !ON_THEIR_OWN.includes(folder));

/** The longest come first, so that the lanes end together. */
const LANES: Record<string, { folders: string[]; build?: string }> = {
  deno: { folders: ["e2e"], build: "deno" },
  bytecode: { folders: ["e2e"], build: "bytecode" },
  aot: { folders: ["e2e"] },
  release: { folders: ["release", "boundary"] },
  conformance: { folders: ["conformance"] },
  unit: { folders: [...unitFolders, "docs"] },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(LANES);
if (chosen.some((name) => !(name in LANES))) throw new Error(`The lanes are ${Object.keys(LANES).join(", ")}.`);
const env = { ...process.env, PATH: `${resolve(".cache/bin")}:${process.env.PATH}`, DENO_NO_UPDATE_CHECK: "1" };

for (const command of [
  "node scripts/system-tools.js",
  "biome check --error-on-warnings .",
  "tsc",
  "deno check bin/",
  "bun scripts/build.ts",
  "bun scripts/build.ts --bytecode",
]) {
  console.log(`$ ${command}`);
  const [program = "", ...args] = command.split(" ");
  execFileSync(program, args, { stdio: "inherit", env });
}

const totals = { pass: 0, fail: 0, skip: 0 };

async function runLane(name: string): Promise<void> {
  const { folders = [], build = "aot" } = LANES[name] ?? {};
  // A short path, because sockets go in it.
  const TMPDIR = mkdtempSync("/tmp/t");
  const paths = folders.map((folder) => `./test/${folder}/`);
  const argv = [process.execPath, "test", `--timeout=${TEST_TIMEOUT_MS}`, "--only-failures", ...paths];
  const child = Bun.spawn(argv, {
    env: { ...env, TMPDIR, TMCP_TEST_BUILD: build },
    stdio: ["ignore", "inherit", "pipe"],
  });
  const report = await new Response(child.stderr).text();
  const counted = (kind: string): number => Number(report.match(new RegExp(`^ *(\\d+) ${kind}$`, "m"))?.[1] ?? 0);
  totals.pass += counted("pass");
  totals.skip += counted("skip");
  totals.fail += Math.max(counted("fail"), (await child.exited) === 0 ? 0 : 1);
  console.log(`\n--- ${name} ---\n${report}`);
  rmSync(TMPDIR, { recursive: true, force: true });
}

const queue = chosen.values();
const work = async (): Promise<void> => {
  for (const name of queue) await runLane(name);
};
await Promise.all(Array.from({ length: Math.min(availableParallelism(), 3) }, work));
console.log(`${totals.pass} passed, ${totals.fail} failed, ${totals.skip} skipped`);
process.exit(totals.fail > 0 ? 1 : 0);

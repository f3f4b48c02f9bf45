import { spawn } from "node:child_process";
import { join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "../..");

/** Which form of the product the end-to-end tests run: aot, bytecode or deno. */
export const BUILD = process.env.TMCP_TEST_BUILD ?? "aot";

export const installedBin = (name) => join(REPOSITORY, "node_modules/.bin", name);

/** The argv that starts `tmcp`, `tmcp-dev` or `tmcp-codex`. */
export function commandFor(role) {
  if (BUILD === "deno") {
    const deno = join(REPOSITORY, "node_modules/deno/deno");
    return [deno, "run", "-A", "--config", join(REPOSITORY, "deno.json"), join(REPOSITORY, "bin", `${role}.ts`)];
  }
  return [join(REPOSITORY, BUILD === "bytecode" ? "dist/bytecode" : "dist", role)];
}

/** Starts a command. `stdout` and `stderr` grow as it runs; `done` gives `{ code, signal, stdout, stderr }`. */
export function start([file, ...args], { input, keepStdin, ...options } = {}) {
  const child = spawn(file, args, options);
  const running = { child, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
    });
  }
  child.stdin.on("error", () => {});
  if (!keepStdin) child.stdin.end(input);
  running.done = new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => resolve({ code, signal, stdout: running.stdout, stderr: running.stderr }));
  });
  return running;
}

export const run = (argv, options) => start(argv, options).done;

/** Polls until `check` gives something truthy, and returns it. */
export async function until(check, what = String(check), timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; ) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
  throw new Error(`Gave up waiting for ${what}`);
}

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

export const ROLES = ["tmcp", "tmcp-dev", "tmcp-codex"] as const;
export type Role = (typeof ROLES)[number];

/** `aot` starts fastest but builds only for the host; `bytecode` cross-compiles. */
export type BuildMode = "aot" | "bytecode";

const MODE_FLAGS: Record<BuildMode, string[]> = { aot: ["--aot"], bytecode: ["--trim", "--bytecode"] };

/** Splitting keeps each dynamic import unevaluated until it is needed. */
export const BUNDLE_FLAGS = ["--minify", "--splitting", "--format=esm"];

/** These pick the SDK's build without Ajv, and the build of OpenTelemetry that can be shaken out. */
const SLIM_FLAGS = ["--conditions=browser", "--conditions=module"];

/** Without these an executable runs code and takes settings from its environment and working directory. */
const CLOSED_FLAGS = [
  "--disallow-code-generation-from-strings=strict",
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
  "--no-compile-autoload-tsconfig",
  "--no-compile-autoload-package-json",
];

export function compile(entrypoint: string, outfile: string, mode: BuildMode, extraFlags: string[] = []): void {
  const build = (file: string, ...more: string[]): void => {
    const flags = [
      "--compile",
      ...MODE_FLAGS[mode],
      ...BUNDLE_FLAGS,
      ...SLIM_FLAGS,
      ...CLOSED_FLAGS,
      ...extraFlags,
      ...more,
    ];
    execFileSync(process.execPath, ["build", ...flags, entrypoint, "--outfile", file], { stdio: "pipe" });
  };
  if (mode !== "aot" || basename(entrypoint) !== "tmcp.ts") {
    build(outfile);
    return;
  }
  // An agent pays for every page that a start touches, so the code that common calls run is laid out together.
  const folder = mkdtempSync(join(tmpdir(), "order-"));
  try {
    build(join(folder, "tmcp"), "--aot-record-order");
    const recorder = [join(import.meta.dirname, "record-order.ts"), join(folder, "tmcp"), folder];
    build(outfile, `--aot-order=${execFileSync(process.execPath, recorder, { encoding: "utf8" }).trim()}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

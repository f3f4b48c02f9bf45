import { execFileSync } from "node:child_process";

export const ROLES = ["tmcp", "tmcp-dev", "tmcp-codex"] as const;
export type Role = (typeof ROLES)[number];

/** `aot` starts fastest but builds only for the host; `bytecode` cross-compiles. */
export type BuildMode = "aot" | "bytecode";

const MODE_FLAGS: Record<BuildMode, string[]> = { aot: ["--aot"], bytecode: ["--trim", "--bytecode"] };

/** Splitting keeps each dynamic import unevaluated until it is needed. */
export const BUNDLE_FLAGS = ["--minify", "--splitting", "--format=esm"];

/** Without these an executable runs code and takes settings from its environment and working directory. */
const CLOSED_FLAGS = [
  "--disallow-code-generation-from-strings=strict",
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
  "--no-compile-autoload-tsconfig",
  "--no-compile-autoload-package-json",
];

export function compile(entrypoint: string, outfile: string, mode: BuildMode, extraFlags: string[] = []): void {
  const flags = ["--compile", ...MODE_FLAGS[mode], ...BUNDLE_FLAGS, ...CLOSED_FLAGS, ...extraFlags];
  execFileSync(process.execPath, ["build", ...flags, entrypoint, "--outfile", outfile], { stdio: "pipe" });
}

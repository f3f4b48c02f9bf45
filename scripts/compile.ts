import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { BuildConfig, CompileBuildOptions } from "bun";
import { seal } from "./seal.ts";
import { slimSdk } from "./slim-sdk.ts";

export const ROLES = ["tmcp", "tmcp-dev", "tmcp-codex"] as const;
export type Role = (typeof ROLES)[number];

/** `aot` starts fastest but builds only for the host; `bytecode` cross-compiles. */
export type BuildMode = "aot" | "bytecode";

export interface CompileOptions {
  define?: Record<string, string>;
  /** Another platform, and Bun's runtime for it. */
  cross?: { target: string; executablePath: string };
}

/** Without these an executable runs code and takes settings from its environment and working directory. */
const CLOSED = {
  disallowCodeGenerationFromStrings: "strict",
  autoloadDotenv: false,
  autoloadBunfig: false,
  autoloadTsconfig: false,
  autoloadPackageJson: false,
};

export async function compile(
  entrypoint: string,
  outfile: string,
  mode: BuildMode,
  options: CompileOptions = {},
): Promise<void> {
  const build = (more: object): Promise<unknown> =>
    Bun.build({
      entrypoints: [entrypoint],
      define: options.define,
      minify: true,
      format: "esm",
      // Each dynamic import stays unevaluated until it is needed.
      splitting: true,
      minChunkSize: 16_384,
      // These pick the SDK's build without Ajv, and the build of OpenTelemetry that can be shaken out.
      conditions: ["browser", "module"],
      plugins: [slimSdk],
      bytecode: mode === "bytecode",
      compile: { ...CLOSED, ...options.cross, [mode === "aot" ? "aot" : "trim"]: true, ...more } as CompileBuildOptions,
    } satisfies BuildConfig);

  if (mode === "aot" && basename(entrypoint) === "tmcp.ts") {
    // An agent pays for every page that a start touches, so the code that common calls run is laid out together.
    const folder = mkdtempSync(join(tmpdir(), "order-"));
    try {
      await build({ outfile: join(folder, "tmcp"), aotRecordOrder: true });
      const recorder = [join(import.meta.dirname, "record-order.ts"), join(folder, "tmcp"), folder];
      await build({
        outfile,
        aotOrder: execFileSync(process.execPath, recorder, { encoding: "utf8" }).trim().split(","),
      });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  } else await build({ outfile });
  seal(outfile);
}

import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { PreparedCall } from "./argv.ts";
import { type Call, invalid } from "./parameters.ts";

/** Runs `use` with the call's images and output schema as absolute paths, taking relative ones from `directory`. */
export async function withAttachments<Result>(
  call: Call,
  directory: string,
  use: (call: PreparedCall) => Promise<Result>,
): Promise<Result> {
  const images = call.images?.map((path) => checkImage(resolve(directory, path)));
  const schema = call.output_schema;
  if (typeof schema !== "object") return use({ ...call, images, output_schema: schema && resolve(directory, schema) });

  const folder = mkdtempSync(join(tmpdir(), "tmcp-codex-"));
  try {
    const output_schema = join(folder, "schema.json");
    writeFileSync(output_schema, JSON.stringify(schema));
    return await use({ ...call, images, output_schema });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Codex reports neither problem, and answers without the image. */
function checkImage(path: string): string {
  if (path.includes(",")) throw invalid(`\`images\`: Codex splits a path at each comma, so rename ${path}`);
  if (!existsSync(path)) throw invalid(`\`images\`: ${path} does not exist`);
  return path;
}

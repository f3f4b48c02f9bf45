import { Failure } from "../failure.ts";
import { enabledTools, findTool, type Project } from "../manifest/project.ts";
import type { Tool } from "../manifest/types.ts";

/** The tool of exactly this alias. Near ones are suggested and never run. */
export async function requireTool(
  project: Pick<Project, "manifest" | "pin">,
  alias: string,
  listCommand = "tmcp list",
): Promise<Tool> {
  const tool = findTool(project, alias);
  if (tool) return tool;
  const { nearest } = await import("../output/suggest.ts");
  const aliases = enabledTools(project.manifest).map((enabled) => enabled.alias);
  const near = nearest(alias, aliases, 3);
  const suggestion = near.length > 0 ? ` Did you mean ${near.join(" or ")}?` : "";
  throw new Failure("usage", `There is no tool ${alias}.${suggestion} Nothing ran; ${listCommand} shows the tools.`);
}

import type { Tool } from "@modelcontextprotocol/sdk/types";
import * as z from "zod";
import { describeBoundary } from "./boundary.ts";
import { pinnedParameters } from "./flags.ts";
import { PARAMETERS, type ToolName } from "./parameters.ts";
import type { Settings } from "./settings.ts";

const DESCRIPTIONS: Record<ToolName, string> = {
  codex:
    "Give a task to Codex, a coding agent that reads files, runs commands and, if its sandbox allows, edits. " +
    "Returns its final message and a thread_id for codex-reply.",
  "codex-reply":
    "Send another prompt to an earlier Codex thread and return the new final message. " +
    "The model, config and sandbox of earlier calls do not carry over.",
};

export function listTools(settings: Settings): Tool[] {
  return [describeTool("codex", settings), describeTool("codex-reply", settings)];
}

/** A caller cannot see the server's command line, so the schema tells it what is already decided. */
function describeTool(name: ToolName, settings: Settings): Tool {
  const notes: [string, string][] = [["timeout_seconds", `Default: ${settings.timeoutSeconds}.`]];
  if (settings.boundary) notes.push(...Object.entries(describeBoundary(settings.boundary)));
  for (const [parameter, flag] of name === "codex" ? pinnedParameters(settings.flags) : []) {
    notes.push([parameter, `Ignored: this server runs with ${flag.written}.`]);
  }

  const { properties = {}, required } = z.toJSONSchema(PARAMETERS[name]);
  for (const [parameter, note] of new Map(notes)) {
    const property = properties[parameter];
    if (typeof property === "object") property.description = `${property.description} ${note}`;
  }
  return {
    name,
    description: DESCRIPTIONS[name],
    inputSchema: { type: "object", properties, required, additionalProperties: false } as Tool["inputSchema"],
    ...(settings.readOnlyHint && { annotations: { readOnlyHint: true } }),
  };
}

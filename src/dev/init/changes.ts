import { isDeepStrictEqual } from "node:util";
import { own } from "../../json/values.ts";
import { isEnabled } from "../../manifest/project.ts";
import type { Manifest, ToolEntry } from "../../manifest/types.ts";
import { count } from "../../output/printable.ts";
import { serversOf } from "./curate.ts";

/** What differs between two manifests, a line each. A server that comes or goes is one line, not one for each tool. */
export function describeChanges(before: Manifest, after: Manifest): string[] {
  const [had, has] = [serversOf(before), serversOf(after)];
  const lines: string[] = [];
  for (const name of new Set([...had, ...has])) {
    const tools = Object.values((has.has(name) ? after : before).mcpTools).filter(({ server }) => server === name);
    const fields = changedFields(own(before.mcpServers, name) ?? {}, own(after.mcpServers, name) ?? {});
    if (!had.has(name)) lines.push(`added    server ${name}: ${summary(tools)}`);
    else if (!has.has(name)) lines.push(`removed  server ${name}, with ${count(tools.length, "tool")}`);
    else if (fields.length > 0) lines.push(`changed  server ${name}: ${fields.join(", ")}`);
  }
  for (const alias of new Set([...Object.keys(before.mcpTools), ...Object.keys(after.mcpTools)])) {
    const [old, now] = [own(before.mcpTools, alias), own(after.mcpTools, alias)];
    if (now && !old && had.has(now.server))
      lines.push(`added    ${alias} (${isEnabled(now) ? "enabled" : "disabled"})`);
    if (old && !now && has.has(old.server)) lines.push(`removed  ${alias}`);
    const fields = old && now ? toolChanges(old, now) : [];
    if (fields.length > 0) lines.push(`changed  ${alias}: ${fields.join(", ")}`);
  }
  return lines;
}

function summary(entries: ToolEntry[]): string {
  const tools = entries.filter(({ method }) => !method);
  const others = entries.length - tools.length;
  const extra = others > 0 ? `; ${others} for resources and prompts, which start disabled` : "";
  return `${count(tools.length, "tool")}, ${tools.filter(isEnabled).length} enabled${extra}`;
}

function toolChanges(old: ToolEntry, now: ToolEntry): string[] {
  const fields = changedFields({ ...old, enabled: isEnabled(old) }, { ...now, enabled: isEnabled(now) });
  // The example follows from the parameters, and the remembered choice shows as the state that it causes.
  const telling = fields.filter(
    (field) => field !== "example_terminal_command" && field !== "enabledBeforeConfigDenied",
  );
  const state = `now ${isEnabled(now) ? "enabled" : "disabled"}`;
  return (telling.length > 0 ? telling : fields).map((field) => (field === "enabled" ? state : field));
}

export function changedFields(old: object, now: object): string[] {
  const [before, after] = [new Map(Object.entries(old)), new Map(Object.entries(now))];
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => !isDeepStrictEqual(before.get(key), after.get(key)),
  );
}

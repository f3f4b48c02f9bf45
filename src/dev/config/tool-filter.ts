import { isObject, type JsonObject } from "../../json/values.ts";
import { listField, valueAt, withoutUnset } from "./fields.ts";
import { listAt } from "./switches.ts";
import type { Document, ToolFilter } from "./types.ts";

/** Whether the config lets this tool be used. Deny beats allow. */
export function permitsTool({ allowTools, denyTools, toolGlobs }: ToolFilter, toolName: string): boolean {
  const matches = (item: string) =>
    item === toolName || (!!toolGlobs && [toolName, asClientsSpell(toolName)].some((name) => matchesGlob(item, name)));
  return !denyTools?.some(matches) && (allowTools?.some(matches) ?? true);
}

/** Gathers a server's filter from its entry and from its client's settings, given the strongest first. */
export function toolFilterFor(server: string, fields: JsonObject, settings: Document[]): ToolFilter {
  const rules = settings.toReversed().flatMap((document) => rulesIn(document, asClientsSpell(server)));
  let allow: string[] | undefined;
  let deny: string[] = [];
  for (const { glob, permits } of rules) {
    if (glob === "*") [allow, deny] = [undefined, permits ? [] : ["*"]];
    else if (!permits) deny.push(glob);
    else {
      // Turning a tool on after turning all off makes an allow list.
      if (allow || deny.includes("*")) allow = [...(allow ?? []), glob];
      deny = deny.filter((denied) => denied !== glob && denied !== "*");
    }
  }
  const listed = (...keys: string[]) => listField(fields, ...keys)?.map((item) => item.replace(/\(.*\)$/s, ""));
  const denied = listed("disabled_tools", "excludeTools", "disabledTools") ?? [];
  const denyTools = [...new Set([...denied, ...deny])];
  return withoutUnset({
    allowTools: listed("enabled_tools", "includeTools") ?? allow,
    denyTools: denyTools.length > 0 ? denyTools : undefined,
    toolGlobs: rules.length > 0 || undefined,
  });
}

function rulesIn({ content, dialect }: Document, server: string): { glob: string; permits: boolean }[] {
  const { deniedRules, toolMap } = dialect.switches ?? {};
  const denied = (listAt(content, deniedRules) ?? []).flatMap((rule) =>
    rule === `mcp__${server}` ? ["*"] : globsAfter(`mcp__${server}__`, rule),
  );
  const map = toolMap && valueAt(content, toolMap);
  const mapped = Object.entries(isObject(map) ? map : {}).flatMap(([rule, value]) =>
    globsAfter(`${server}_`, rule).map((glob) => ({ glob, permits: value === true })),
  );
  return [...denied.map((glob) => ({ glob, permits: false })), ...mapped];
}

/** Clients replace other characters when they join a server's name to a tool's. */
function asClientsSpell(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

export function matchesGlob(glob: string, name: string): boolean {
  return remainders(name, glob).some((rest) => /^\**$/.test(rest));
}

function globsAfter(prefix: string, glob: string): string[] {
  return remainders(prefix, glob).filter((rest) => rest !== "");
}

/** What is left of the glob, for each way in which its start can match the text. */
function remainders(text: string, glob: string): string[] {
  const step = (rest: string, character: string): string[] => {
    if (rest.startsWith("*")) return [rest, ...step(rest.slice(1), character)];
    return rest.startsWith("?") || rest[0] === character ? [rest.slice(1)] : [];
  };
  return text
    .split("")
    .reduce((rests, character) => [...new Set(rests.flatMap((rest) => step(rest, character)))], [glob]);
}

import { own } from "../../json/values.ts";
import { isEnabled } from "../../manifest/project.ts";
import { MANIFEST_VERSION, type Manifest, type ServerEntry, type ToolEntry } from "../../manifest/types.ts";
import { assignAliases, originKey } from "../manifest/aliases.ts";
import { exampleCommand } from "../manifest/example.ts";
import type { Offer } from "./offers.ts";
import type { Survey } from "./survey.ts";

/** What this run has learnt about one server. */
export interface Finding {
  name: string;
  entry: ServerEntry;
  /** None if it failed or is turned off, and its old entries then stay. */
  survey: Survey | undefined;
  /** Whether the config files allow a tool. */
  permits(tool: Offer | ToolEntry): boolean;
}

export interface Policy {
  enableNew?: boolean;
  readOnly?: boolean;
  /** The servers to remove. */
  pruned?: string[];
}

/** The next manifest: what the servers offer now, with every choice of the previous one. */
export function curate(previous: Manifest, findings: Finding[], policy: Policy): Manifest {
  const { pruned = [] } = policy;
  const servers = new Map(Object.entries(previous.mcpServers).filter(([name]) => !pruned.includes(name)));
  const before = Object.entries(previous.mcpTools).filter(([, { server }]) => !pruned.includes(server));
  const byName = new Map(findings.map((finding) => [finding.name, finding]));
  const known = serversOf(previous);
  const oldAliases = new Map(before.map(([alias, tool]) => [originKey(tool), alias]));

  const tools = new Map<string, ToolEntry>();
  for (const [alias, tool] of before) {
    const finding = byName.get(tool.server);
    if (!finding?.survey)
      tools.set(alias, finding ? { ...tool, ...choiceFor(tool, isEnabled(tool), tool, finding, policy) } : tool);
    // terminal-mcp's manifest had no servers, and its tools need theirs.
    if (finding && !servers.has(finding.name)) servers.set(finding.name, finding.entry);
  }

  const offered = findings.flatMap(
    ({ name, survey }) => survey?.offers.map((offer) => ({ ...offer, server: name })) ?? [],
  );
  offered.sort((a, b) => compare(originKey(a), originKey(b)));
  const aliases = assignAliases(offered, oldAliases, tools.keys());
  for (const offer of offered) {
    const { server, name, method, description, parameters, returns, annotations, task } = offer;
    const alias = aliases.get(originKey(offer)) as string;
    const old = own(previous.mcpTools, oldAliases.get(originKey(offer)) ?? "");
    const arrivesEnabled = !method && (policy.enableNew === true || !known.has(server));
    const choice = choiceFor(offer, old ? isEnabled(old) : arrivesEnabled, old, byName.get(server) as Finding, policy);
    const described = { example_terminal_command: exampleCommand(alias, parameters), description, parameters };
    tools.set(alias, { ...choice, ...described, returns, server, name, method, annotations, task });
  }
  for (const { name, entry, survey } of findings) {
    if (survey) servers.set(name, { ...entry, ...survey.facts });
  }
  const next = { ...previous, version: MANIFEST_VERSION, mcpServers: sorted(servers), mcpTools: sorted(tools) };
  return JSON.parse(JSON.stringify(next)) as Manifest;
}

/** The servers that have an entry or a tool. */
export function serversOf({ mcpServers, mcpTools }: Manifest): Set<string> {
  return new Set([...Object.keys(mcpServers), ...Object.values(mcpTools).map(({ server }) => server)]);
}

/** A config's denial turns a tool off when it first appears. Whoever enables the tool after that has overruled it. */
function choiceFor(
  tool: Offer | ToolEntry,
  chosen: boolean,
  old: ToolEntry | undefined,
  { permits }: Finding,
  { readOnly }: Policy,
): { enabled: boolean; enabledBeforeConfigDenied: boolean | undefined } {
  const allowed = !readOnly || tool.annotations?.readOnlyHint === true;
  const remembered = old?.enabledBeforeConfigDenied;
  if (permits(tool))
    return { enabled: allowed && (chosen || remembered === true), enabledBeforeConfigDenied: undefined };
  if (remembered !== undefined) return { enabled: allowed && chosen, enabledBeforeConfigDenied: allowed && remembered };
  return { enabled: false, enabledBeforeConfigDenied: allowed && chosen && old !== undefined };
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function sorted<Value>(entries: Map<string, Value>): Record<string, Value> {
  return Object.fromEntries([...entries].sort(([a], [b]) => compare(a, b)));
}

import type { ResolvedServer } from "../../manifest/resolve.ts";
import type { Manifest } from "../../manifest/types.ts";
import { readSecrets, workspaceVariables } from "../../manifest/variables.ts";
import { type FoundConfig, permitsTool } from "../config/find.ts";
import { resolveConfigured } from "../config/resolve.ts";
import { type Extracted, extractSecrets } from "../secrets/extract.ts";
import type { Finding } from "./curate.ts";
import type { Survey } from "./survey.ts";

export interface Plan {
  /** For each server that is turned on, how to connect to it. */
  resolvers: Map<string, () => ResolvedServer>;
  extracted: Map<string, Extracted>;
  findings(surveys: Map<string, Survey>): Finding[];
}

/** Turns configured servers into entries that are safe to commit. They are surveyed in that form, as calls will be. */
export function planFor({ servers }: FoundConfig, previous: Manifest, root: string): Plan {
  const names = servers.map(({ name }) => name);
  const others = Object.entries(previous.mcpServers).flatMap(([name, entry]) => (names.includes(name) ? [] : [entry]));
  const extracted = extractSecrets(servers, root, others);
  const entryOf = (name: string): Extracted["entry"] => (extracted.get(name) as Extracted).entry;
  const variables = workspaceVariables(root, { ...readSecrets(root), ...secretsOf(extracted, names) });
  const active = servers.filter(({ enabled }) => enabled);
  return {
    extracted,
    resolvers: new Map(
      active.map((server) => [server.name, () => resolveConfigured(server, variables, entryOf(server.name))]),
    ),
    findings: (surveys) =>
      servers.map((server) => ({
        name: server.name,
        entry: entryOf(server.name),
        survey: surveys.get(server.name),
        permits: ({ name, method }) => server.enabled && (method !== undefined || permitsTool(server, name)),
      })),
  };
}

export function secretsOf(extracted: Map<string, Extracted>, names: string[]): Record<string, string> {
  return Object.assign({}, ...names.map((name) => extracted.get(name)?.secrets));
}

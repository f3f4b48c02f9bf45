import { own } from "../../json/values.ts";
import type { ResolvedServer } from "../../manifest/resolve.ts";
import { type Manifest, SECRETS_PATH } from "../../manifest/types.ts";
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
  const stored = readSecrets(root);
  for (const each of extracted.values()) preferStoredToDefaults(each, stored);
  const entryOf = (name: string): Extracted["entry"] => (extracted.get(name) as Extracted).entry;
  const variables = workspaceVariables(root, { ...stored, ...secretsOf(extracted, names) });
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

/** The secrets file stands in for variables, and a variable that is set wins over its default. */
function preferStoredToDefaults({ secrets, notes }: Extracted, stored: Record<string, string>): void {
  for (const [name, fallback] of Object.entries(secrets)) {
    const value = own(stored, name) ?? fallback;
    if (name.startsWith("TMCP_") || value === fallback) continue;
    secrets[name] = value;
    notes.push(`${name} keeps its value in ${SECRETS_PATH}. Remove it there to use the config's default.`);
  }
}

export function secretsOf(extracted: Map<string, Extracted>, names: string[]): Record<string, string> {
  return Object.assign({}, ...names.map((name) => extracted.get(name)?.secrets));
}

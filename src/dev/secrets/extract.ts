import { basename } from "node:path";
import { helperSecrets } from "../../manifest/environment.ts";
import { referencesOf } from "../../manifest/places.ts";
import { BUILT_IN_NAMES } from "../../manifest/template.ts";
import type { OAuthSettings, ServerEntry } from "../../manifest/types.ts";
import { withoutUnset } from "../config/fields.ts";
import { placesFor } from "../config/places.ts";
import type { ConfiguredServer } from "../config/types.ts";
import { committedValues } from "./committed.ts";
import { protectHelper } from "./helper.ts";
import { type Protection, protectArgument, protectSecret, protectText, protectValue } from "./protect.ts";
import { Vault } from "./vault.ts";

type Unprotected = Pick<ConfiguredServer, "name" | "entry" | "sources" | "keptApart">;

export interface Extracted {
  /** Safe to commit. With `secrets`, it expands to what the configured entry does. */
  entry: ServerEntry;
  secrets: Record<string, string>;
  /** Those of its secrets that would have stayed in place, had the project's config been committed. */
  settings: string[];
  /** Ready to print. */
  notes: string[];
}

/**
 * Moves each server's secrets out of its entry, and makes its paths portable.
 * `others` are the manifest's entries outside this run, whose variables must keep their meaning.
 */
export function extractSecrets(
  servers: Unprotected[],
  root: string,
  others: ServerEntry[] = [],
): Map<string, Extracted> {
  const places = placesFor(root);
  const committed = committedValues(places);
  const references = [...servers.map(({ entry }) => entry), ...others].flatMap(referencesOf);
  const helperNames = others.flatMap(helperSecrets);
  const taken = new Set([...references.map(({ name }) => name), ...helperNames]);
  const ours = servers.flatMap(({ entry }) => referencesOf(entry));
  const hasOneDefault = (name: string) =>
    !BUILT_IN_NAMES.includes(name) &&
    new Set(ours.filter((it) => it.name === name).map((it) => it.fallback)).size === 1;

  // In name order, so that of two servers that want one variable the same one always gets it.
  const sorted = servers.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return new Map(
    sorted.map((server) => {
      const vault = new Vault(server.name, taken, hasOneDefault);
      const isCommitted = (template: string) => committed(server.sources).has(template);
      const runsContainer = /^(?:docker|podman|nerdctl)$/.test(basename(server.entry.command ?? ""));
      const entry = protectEntry(server, { vault, places, isCommitted, runsContainer, keptApart: server.keptApart });
      const settings = server.sources[0]?.scope === "project" ? [...vault.settings] : [];
      return [server.name, { entry, secrets: Object.fromEntries(vault.secrets), settings, notes: vault.notes }];
    }),
  );
}

function protectEntry({ name, entry }: Unprotected, protection: Protection): ServerEntry {
  const { command, args, cwd, env, url, headers, headersHelper, oauth } = entry;
  const values = (record: Record<string, string>) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, protectValue(key, value, protection)]));
  // Variables and headers go first, so that they get the names that the user expects.
  return withoutUnset({
    ...entry,
    env: env && values(env),
    headers: headers && values(headers),
    command: command && protectText("command", command, protection),
    args: args?.map((argument, index) => protectArgument(argument, args[index - 1] ?? "", protection)),
    cwd: cwd && protectText("cwd", cwd, protection),
    url: url && protectText("url", url, protection),
    headersHelper: headersHelper && protectHelper(name, headersHelper, protection),
    oauth: oauth && protectOAuth(oauth, protection),
  });
}

function protectOAuth(oauth: OAuthSettings, protection: Protection): OAuthSettings {
  const { clientSecret, privateKey, clientMetadataUrl } = oauth;
  return withoutUnset({
    ...oauth,
    clientSecret: clientSecret && protectSecret("client_secret", clientSecret, protection),
    privateKey: privateKey && protectSecret("private_key", privateKey, protection),
    clientMetadataUrl: clientMetadataUrl && protectText("url", clientMetadataUrl, protection),
  });
}

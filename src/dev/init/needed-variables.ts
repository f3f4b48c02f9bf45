import { helperSecrets } from "../../manifest/environment.ts";
import { referencesOf } from "../../manifest/places.ts";
import { BUILT_IN_NAMES } from "../../manifest/template.ts";
import type { Manifest, ServerEntry } from "../../manifest/types.ts";

/** The variables without which a server cannot be called. */
export function neededVariables(entry: ServerEntry): string[] {
  const needed = referencesOf(entry).filter(
    ({ name, fallback, optional }) => fallback === undefined && !optional && !BUILT_IN_NAMES.includes(name),
  );
  return [...new Set([...needed.map(({ name }) => name), ...helperSecrets(entry)])];
}

export function allNeededVariables({ mcpServers }: Manifest): string[] {
  return [...new Set(Object.values(mcpServers).flatMap(neededVariables))].sort();
}

import type { ResolvedServer } from "../manifest/resolve.ts";
import type { ServerEntry } from "../manifest/types.ts";

/** An entry without what only `list` shows. */
export function connectionFields(entry: ServerEntry | undefined): ServerEntry {
  return { ...entry, instructions: undefined };
}

/** Differs whenever a connection to the one server would not do for the other. It holds secrets, so hash it to show it. */
export function definitionOf({ name, root, entry, launch, endpoint }: ResolvedServer): string {
  return JSON.stringify([name, root, connectionFields(entry), launch, endpoint]);
}

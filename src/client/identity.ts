import type { ResolvedServer } from "../manifest/resolve.ts";

/** Differs whenever a connection to the one server would not do for the other. It holds secrets, so hash it to show it. */
export function definitionOf({ name, root, entry, launch, endpoint }: ResolvedServer): string {
  return JSON.stringify([name, root, { ...entry, instructions: undefined }, launch, endpoint]);
}

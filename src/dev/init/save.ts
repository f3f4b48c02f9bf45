import { join } from "node:path";
import { own } from "../../json/values.ts";
import { MANIFEST_PATH, type Manifest } from "../../manifest/types.ts";
import { readSecrets } from "../../manifest/variables.ts";
import { writeManifest, writeSecrets } from "../manifest/write.ts";
import { allNeededVariables } from "./needed-variables.ts";

export interface Update {
  previous: Manifest;
  next: Manifest;
  /** What differs, a line each. */
  changes: string[];
  /** Whether the file on disk is other than it should be. */
  hasDrifted: boolean;
}

/** A stored value may have been typed in by hand and be nowhere else, so the one before a change is kept. */
export const previousName = (name: string): string => `${name}.previous`;

/**
 * At each step the secrets on disk serve the manifest on disk, whichever of the two that is.
 * Returns the names of the stored values that it replaced.
 */
export function save(
  root: string,
  { previous, next, hasDrifted }: Update,
  newSecrets: Record<string, string>,
): string[] {
  const stored = readSecrets(root);
  const replaced = Object.entries(stored).filter(([name, value]) => (own(newSecrets, name) ?? value) !== value);
  const spared = Object.fromEntries(replaced.map(([name, value]) => [previousName(name), value]));
  const secrets = { ...stored, ...spared, ...newSecrets };
  writeSecrets(root, secrets);
  if (hasDrifted) writeManifest(join(root, MANIFEST_PATH), next);
  const stillNeeded = allNeededVariables(next);
  const unused = allNeededVariables(previous)
    .filter((name) => name.startsWith("TMCP_") && !stillNeeded.includes(name))
    .flatMap((name) => [name, previousName(name)]);
  writeSecrets(root, Object.fromEntries(Object.entries(secrets).filter(([name]) => !unused.includes(name))));
  return replaced.map(([name]) => name);
}

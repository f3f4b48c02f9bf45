import { join } from "node:path";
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

/** At each step the secrets on disk serve the manifest on disk, whichever of the two that is. */
export function save(root: string, { previous, next, hasDrifted }: Update, newSecrets: Record<string, string>): void {
  const secrets = { ...readSecrets(root), ...newSecrets };
  writeSecrets(root, secrets);
  if (hasDrifted) writeManifest(join(root, MANIFEST_PATH), next);
  const stillNeeded = allNeededVariables(next);
  const unused = allNeededVariables(previous).filter((name) => name.startsWith("TMCP_") && !stillNeeded.includes(name));
  writeSecrets(root, Object.fromEntries(Object.entries(secrets).filter(([name]) => !unused.includes(name))));
}

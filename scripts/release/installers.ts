// Run this file to write the top-level installers again after a change in installer/.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROLES } from "../compile.ts";

const INSTALLERS = {
  "install.sh": { part: "agent.sh", roles: ["tmcp"] },
  "install-dev.sh": { part: "developer.sh", roles: ROLES },
};

const readPart = (name: string): string => readFileSync(join(import.meta.dirname, "installer", name), "utf8");
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

export function writeInstallers(folder: string, releaseUrl: string): void {
  for (const [name, { part, roles }] of Object.entries(INSTALLERS)) {
    const script = `#!/bin/sh
# Installs ${roles.join(", ")}. Generated from scripts/release/installer/ by scripts/release/installers.ts.
# Variables begin with _ so as to overwrite none of the caller's.

# The shell runs nothing before it has read the closing brace, so a script that is cut off does nothing.
{
set -eu

_roles=${quoted(roles.join(" "))}
_stamped_url=${quoted(releaseUrl)}

${readPart("common.sh")}
${readPart(part)}
main "$@"
}
`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
}

if (import.meta.main) writeInstallers(process.argv[2] ?? ".", "");

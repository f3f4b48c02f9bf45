import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { reportFailure } from "../cli/run.ts";
import { asFailure, EXIT_CODES, Failure } from "../failure.ts";
import { namesCredential } from "../manifest/credentials.ts";
import { FIXED_BASELINE, helperSecrets, namedVariables } from "../manifest/environment.ts";
import { findProjectRoot } from "../manifest/locate.ts";
import { placesIn, trustOf } from "../manifest/places.ts";
import { readManifest } from "../manifest/read.ts";
import { BUILT_IN_NAMES, referencesIn } from "../manifest/template.ts";
import { MANIFEST_PATH, SECRETS_PATH, type ServerEntry } from "../manifest/types.ts";
import { fromEnvironment, readSecrets } from "../manifest/variables.ts";
import { createTerminal } from "../output/terminal.ts";

/**
 * Tells the installer, which has no JSON parser, about the project that it is to pin. It prints names, never values,
 * and writes nothing. Each line is a word and its subject: `root`, `manifest` and `secrets` with a path; `public` or
 * `private` with a variable that is set and can choose a command or a host; `secret` with a name in the secrets file.
 */
export async function describeProject(givenPath: string | undefined): Promise<number> {
  const terminal = createTerminal();
  try {
    const root = givenPath === undefined ? findProjectRoot(process.cwd()) : rootFor(resolve(givenPath));
    if (root === undefined) return 0;
    const path = givenPath === undefined ? join(root, MANIFEST_PATH) : resolve(givenPath);
    const manifest = readManifest(path);
    if (!manifest) throw new Failure("setup", `There is no manifest at ${path}.`);
    const fixed = new Set([...FIXED_BASELINE, ...Object.values(manifest.mcpServers).flatMap(fixedVariables)]);
    const secrets = join(root, SECRETS_PATH);
    const lines = [
      `root ${root}`,
      `manifest ${path}`,
      ...(existsSync(secrets) ? [`secrets ${secrets}`] : []),
      ...[...fixed].filter((name) => fromEnvironment(name) !== undefined).map((name) => `${privacyOf(name)} ${name}`),
      ...Object.keys(readSecrets(root))
        .filter((name) => /^\w+$/.test(name))
        .map((name) => `secret ${name}`),
    ];
    if (lines.some((line) => /[\n\r]/.test(line)))
      throw new Failure("setup", "A path with a line break cannot be pinned.");
    await terminal.print(lines.join("\n"));
    return 0;
  } catch (error) {
    const failure = asFailure(error);
    reportFailure(terminal, failure);
    return EXIT_CODES[failure.code];
  }
}

function rootFor(manifestPath: string): string {
  const folder = dirname(manifestPath);
  return basename(folder) === dirname(MANIFEST_PATH) && existsSync(folder)
    ? realpathSync(dirname(folder))
    : process.cwd();
}

function fixedVariables(entry: ServerEntry): string[] {
  const referenced = placesIn(entry).flatMap((place) =>
    referencesIn(place.template).map((reference) => ({ name: reference.name, trust: trustOf(place, reference) })),
  );
  // A variable that some reference treats as a credential must not be stored just because it is also passed on.
  const passedOn = namedVariables(entry).filter(
    (name) => !namesCredential(name) && !referenced.some((reference) => reference.name === name),
  );
  const fixed = referenced.filter(({ trust }) => trust === "fixed").map(({ name }) => name);
  return [...fixed, ...passedOn, ...helperSecrets(entry)].filter((name) => !BUILT_IN_NAMES.includes(name));
}

const SECRET_NAME = /^TMCP_|token|secret|key|passw|credential|webhook|dsn/i;
const SECRET_VALUE = /:.*@|:\/\/.*[@?]|(?:password|pwd|key|secret|token)=/i;

/** A connection string both chooses a host and holds a password. Every user can read what is public. */
function privacyOf(name: string): "public" | "private" {
  const mayBeSecret = SECRET_NAME.test(name) || namesCredential(name) || SECRET_VALUE.test(fromEnvironment(name) ?? "");
  return mayBeSecret && !FIXED_BASELINE.includes(name) ? "private" : "public";
}

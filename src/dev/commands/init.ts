import { join } from "node:path";
import { command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import { enabledTools } from "../../manifest/project.ts";
import { MANIFEST_PATH, type Manifest, SECRETS_PATH } from "../../manifest/types.ts";
import { readSecrets } from "../../manifest/variables.ts";
import { count } from "../../output/printable.ts";
import { displayPath } from "../config/find.ts";
import { CONFIG_FLAGS, configFromFlags, configHints } from "../config-flags.ts";
import { describeChanges } from "../init/changes.ts";
import { curate } from "../init/curate.ts";
import { allNeededVariables } from "../init/needed-variables.ts";
import { type Plan, planFor, secretsOf } from "../init/plan.ts";
import { surveyAll } from "../init/survey-all.ts";
import { type Previous, readPrevious } from "../manifest/previous.ts";
import { whileLocked, writeManifest, writeSecrets } from "../manifest/write.ts";
import { createMessages } from "../messages.ts";

export const init = command({
  description: `Connect to the servers in your MCP config files and write ${MANIFEST_PATH}`,
  args: {
    ...CONFIG_FLAGS,
    "enable-new": { type: "boolean", description: "Enable tools that are new on a known server" },
    "read-only": { type: "boolean", description: "Leave only the tools that are annotated as read-only enabled" },
    prune: { type: "boolean", description: "Remove the servers that the config files of this run do not have" },
    check: { type: "boolean", description: "Write nothing, and fail if the manifest would change" },
  },
  examples: ["tmcp-dev init", "tmcp-dev init --user --server github --read-only", "tmcp-dev init --check"],
  async run(context) {
    const { args, terminal, signal } = context;
    const { root, found } = configFromFlags(context);
    const configured = [...found.servers, ...found.invalid].map(({ name }) => name);
    const messages = createMessages(terminal);
    if (configured.length === 0 && !args.prune)
      throw new Failure("setup", configHints({ ...found, files: [] }, root).join(" "));
    if (args.prune && args.server)
      throw new Failure("usage", "--prune needs the whole config, so it does not go with --server.");
    const plan = planFor(found, readPrevious(root, configured).manifest, root);

    for (const file of found.files) messages.info(`Reading ${displayPath(file, root)}`);
    const notes = [...found.notes, ...[...plan.extracted.values()].flatMap((extracted) => extracted.notes)];
    for (const note of notes) messages.warn(note);
    for (const { name } of found.servers.filter(({ enabled }) => !enabled))
      messages.info(`${name}: turned off in the config`);
    for (const { message } of found.invalid) messages.error(message);
    const { found: surveys, failed, closed } = await surveyAll(plan.resolvers, terminal, signal);

    // The manifest is read again, since someone may have curated it while the servers were starting.
    const update = (): Update => {
      const previous = readPrevious(root, configured);
      const pruned = args.prune ? serversIn(previous.manifest).filter((name) => !configured.includes(name)) : [];
      const policy = { enableNew: args["enable-new"], readOnly: args["read-only"], pruned };
      const next = curate(previous.manifest, plan.findings(surveys), policy);
      const changes = describeChanges(previous.manifest, next);
      if (!args.check) save(root, previous, next, changes, plan, [...surveys.keys()]);
      return { next, changes, wasCurrent: previous.isCurrent };
    };
    try {
      const failures = [...found.invalid.map(({ name }) => name), ...failed.keys()];
      const [firstFailure] = [
        ...found.invalid.map(() => "setup" as const),
        ...configured.flatMap((name) => failed.get(name)?.code ?? []),
      ];
      if (
        firstFailure &&
        surveys.size === 0 &&
        !args.prune &&
        !args["read-only"] &&
        plan.resolvers.size === found.servers.length
      ) {
        throw new Failure(
          firstFailure,
          "No server could be read, so nothing was written. Fix that and run init again.",
        );
      }
      const result = args.check ? update() : await whileLocked(root, update);
      await terminal.print(
        [...result.changes, ...(args.check ? verdict(result) : closingLines(result, root))].join("\n"),
      );
      if (firstFailure)
        messages.error(`Not updated, with any old entries kept: ${failures.join(", ")}. Fix that and run init again.`);
      return firstFailure ?? (args.check && hasDrifted(result) ? "setup" : undefined);
    } finally {
      await closed;
    }
  },
});

interface Update {
  next: Manifest;
  changes: string[];
  wasCurrent: boolean;
}

function serversIn({ mcpServers, mcpTools }: Manifest): string[] {
  return [...Object.keys(mcpServers), ...Object.values(mcpTools).map(({ server }) => server)];
}

/** At each step the secrets on disk serve the manifest on disk, whichever of the two that is. */
function save(
  root: string,
  previous: Previous,
  next: Manifest,
  changes: string[],
  plan: Plan,
  surveyed: string[],
): void {
  const arrived = Object.keys(next.mcpServers).filter((name) => !Object.hasOwn(previous.manifest.mcpServers, name));
  const secrets = { ...readSecrets(root), ...secretsOf(plan.extracted, [...surveyed, ...arrived]) };
  writeSecrets(root, secrets);
  if (changes.length > 0 || !previous.isCurrent) writeManifest(join(root, MANIFEST_PATH), next);
  const stillNeeded = allNeededVariables(next);
  const unused = allNeededVariables(previous.manifest).filter(
    (name) => name.startsWith("TMCP_") && !stillNeeded.includes(name),
  );
  writeSecrets(root, Object.fromEntries(Object.entries(secrets).filter(([name]) => !unused.includes(name))));
}

function hasDrifted({ changes, wasCurrent }: Update): boolean {
  return changes.length > 0 || !wasCurrent;
}

function verdict(update: Update): string[] {
  return [
    `${MANIFEST_PATH} ${hasDrifted(update) ? "is out of date. Run tmcp-dev init and commit it." : "is up to date."}`,
  ];
}

function closingLines(update: Update, root: string): string[] {
  const { next, changes } = update;
  const enabled = count(enabledTools(next).length, "tool");
  const variables = allNeededVariables(next);
  const stored = variables.filter((name) => Object.hasOwn(readSecrets(root), name));
  const lines = [
    `${hasDrifted(update) ? "Wrote" : "No change to"} ${MANIFEST_PATH}: ${enabled} enabled.`,
    changes.some((line) => line.endsWith("(disabled)")) &&
      "New tools arrive disabled; tmcp-dev enable ALIAS accepts one.",
    stored.length > 0 && `Kept out of it, in ${SECRETS_PATH}, which git ignores: ${count(stored.length, "value")}.`,
    variables.length > 0 && `A sandbox must set: ${variables.join(" ")}`,
    `Next: run tmcp list, curate with tmcp-dev enable and disable, and commit ${MANIFEST_PATH}.`,
  ];
  return lines.filter((line) => line !== false);
}

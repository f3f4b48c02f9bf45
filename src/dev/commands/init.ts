import { existsSync } from "node:fs";
import { join } from "node:path";
import { command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import { MANIFEST_PATH, SECRETS_PATH } from "../../manifest/types.ts";
import { displayPath } from "../config/find.ts";
import { CONFIG_FLAGS, configFromFlags, configHints } from "../config-flags.ts";
import { describeChanges } from "../init/changes.ts";
import { curate, serversOf } from "../init/curate.ts";
import { planFor, secretsOf } from "../init/plan.ts";
import { checkReport, initReport } from "../init/report.ts";
import { previousName, save, type Update } from "../init/save.ts";
import { surveyAll } from "../init/survey-all.ts";
import { readPrevious } from "../manifest/previous.ts";
import { whileLocked } from "../manifest/write.ts";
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
      const { manifest: previous, isCurrent } = readPrevious(root, configured);
      const pruned = args.prune ? [...serversOf(previous)].filter((name) => !configured.includes(name)) : [];
      const policy = { enableNew: args["enable-new"], readOnly: args["read-only"], pruned };
      const next = curate(previous, plan.findings(surveys), policy);
      const changes = describeChanges(previous, next);
      const result = { previous, next, changes, hasDrifted: changes.length > 0 || !isCurrent };
      const renewed = Object.keys(next.mcpServers).filter(
        (name) => surveys.has(name) || !Object.hasOwn(previous.mcpServers, name),
      );
      for (const name of args.check ? [] : save(root, result, secretsOf(plan.extracted, renewed))) {
        messages.warn(
          `${name} now has the config's value. ${SECRETS_PATH} keeps the old one as ${previousName(name)}.`,
        );
      }
      return result;
    };
    try {
      const failures = configured.filter((name) => failed.has(name) || found.invalid.some((it) => it.name === name));
      const firstFailure = failures[0] === undefined ? undefined : (failed.get(failures[0])?.code ?? "setup");
      if (firstFailure && surveys.size === 0 && !existsSync(join(root, MANIFEST_PATH))) {
        throw new Failure(
          firstFailure,
          "No server could be read, so nothing was written. Fix that and run init again.",
        );
      }
      const result = args.check ? update() : await whileLocked(root, update);
      await terminal.print(
        args.check ? checkReport(result) : initReport(result, plan, root, firstFailure === undefined),
      );
      const unlisted = [...serversOf(result.next)].filter((name) => !configured.includes(name));
      if (unlisted.length > 0 && !args.server) {
        messages.warn(`Kept, though in no config file of this run: ${unlisted.join(", ")}. init --prune removes them.`);
      }
      if (firstFailure) {
        messages.error(`Not updated, with any old entries kept: ${failures.join(", ")}. Fix that and run init again.`);
      }
      return firstFailure ?? (args.check && result.hasDrifted ? "setup" : undefined);
    } finally {
      await closed;
    }
  },
});

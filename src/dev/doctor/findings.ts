import { statSync } from "node:fs";
import { join } from "node:path";
import type { Failure } from "../../failure.ts";
import { readTextFile } from "../../json/file.ts";
import { own } from "../../json/values.ts";
import { enabledTools, type Project } from "../../manifest/project.ts";
import { type Manifest, SECRETS_PATH } from "../../manifest/types.ts";
import { readSecrets } from "../../manifest/variables.ts";
import type { FoundConfig } from "../config/find.ts";
import { changedFields, describeChanges } from "../init/changes.ts";
import { curate, type Finding } from "../init/curate.ts";
import type { Plan } from "../init/plan.ts";
import type { Survey } from "../init/survey.ts";
import { IGNORE_PATH, IGNORED } from "../manifest/write.ts";

export interface Problem {
  what: string;
  fix: string;
}

const RUN_INIT = "Run tmcp-dev init and commit the manifest.";
/** What init learns from the server, which a config file need not say. */
const LEARNT_FIELDS = ["transport", "protocolVersion", "needsRoots", "gateway", "instructions"];
const SHOWN_CHANGES = 10;

export function fileProblems({ root, manifest }: Project): Problem[] {
  const problems: Problem[] = [];
  const secrets = statSync(join(root, SECRETS_PATH), { throwIfNoEntry: false });
  if (secrets && (secrets.mode & 0o077) !== 0) {
    problems.push({ what: `Other users can read ${SECRETS_PATH}.`, fix: `Run chmod 600 ${SECRETS_PATH}` });
  }
  if (
    secrets &&
    !readTextFile(join(root, IGNORE_PATH))
      ?.split(/\r?\n/)
      .includes(IGNORED[0] as string)
  ) {
    problems.push({ what: `${IGNORE_PATH} does not ignore the secrets file.`, fix: "Run tmcp-dev init." });
  }
  for (const server of new Set(enabledTools(manifest).map((tool) => tool.server))) {
    if (own(manifest.mcpServers, server)) continue;
    problems.push({
      what: `The manifest has tools of "${server}" but not the server.`,
      fix: "Run tmcp-dev init --prune.",
    });
  }
  const unclear = Object.keys(manifest.mcpTools).filter(
    (alias) => typeof (manifest.mcpTools[alias]?.enabled ?? false) !== "boolean",
  );
  if (unclear.length > 0) {
    problems.push({
      what: `"enabled" is neither true nor false, which disables ${unclear.join(", ")}.`,
      fix: "Use tmcp-dev enable or disable.",
    });
  }
  return problems;
}

/** Where the config files and the manifest disagree. */
export function configProblems({ root, manifest }: Project, found: FoundConfig, { extracted }: Plan): Problem[] {
  const stored = readSecrets(root);
  const invalid = found.invalid.map(({ message }) => ({ what: message, fix: "Correct it and run tmcp-dev init." }));
  const drifted = found.servers.flatMap(({ name, enabled }) => {
    const recorded = own(manifest.mcpServers, name);
    const { entry = {}, secrets = {} } = extracted.get(name) ?? {};
    if (!recorded) return enabled ? [`"${name}" is in the config but not in the manifest.`] : [];
    const fields = changedFields(recorded, entry).filter((field) => !LEARNT_FIELDS.includes(field));
    const rotated = Object.keys(secrets).filter((key) => (own(stored, key) ?? secrets[key]) !== secrets[key]);
    return fields.length + rotated.length > 0
      ? [`The config of "${name}" has changed: ${[...fields, ...rotated].join(", ")}.`]
      : [];
  });
  return [...invalid, ...drifted.map((what) => ({ what, fix: RUN_INIT }))];
}

/** Where a server and the manifest disagree. */
export function driftProblems(
  manifest: Manifest,
  name: string,
  survey: Survey,
  configured: Finding | undefined,
): Problem[] {
  if (!configured && manifest.mcpServers[name]?.gateway) return gatewayProblems(manifest, name, survey);
  const permits: Finding["permits"] =
    configured?.permits ??
    // With no config at hand, what it denied last time stands.
    (({ name: tool }) =>
      !Object.values(manifest.mcpTools).some(
        (it) => it.server === name && it.name === tool && it.enabledBeforeConfigDenied !== undefined,
      ));
  const changes = describeChanges(
    manifest,
    curate(manifest, [{ name, entry: manifest.mcpServers[name] ?? {}, survey, permits }], {}),
  );
  const shown = [...changes.slice(0, SHOWN_CHANGES), ...(changes.length > SHOWN_CHANGES ? ["and more"] : [])];
  return changes.length > 0
    ? [{ what: `The manifest is out of date for "${name}":\n${shown.join("\n")}`, fix: RUN_INIT }]
    : [];
}

/** A sandbox's manifest spreads one gateway's tools over their original servers, so only a loss is drift. */
function gatewayProblems(manifest: Manifest, server: string, { offers }: Survey): Problem[] {
  const gone = enabledTools(manifest).filter(
    (tool) => tool.server === server && !offers.some(({ name }) => name === tool.name),
  );
  const what = `The gateway no longer offers ${gone.map(({ alias }) => alias).join(", ")}.`;
  return gone.length > 0 ? [{ what, fix: "Run tmcp-dev serve --write-manifest again on the gateway's side." }] : [];
}

export function connectionProblem({ code, fullMessage }: Failure, isLocal: boolean): Problem {
  const unreachable = isLocal
    ? "Make its command start a server when run by hand, or correct the config and run tmcp-dev init."
    : "Start the server, or correct its url in the config and run tmcp-dev init.";
  const fixes: Record<string, string> = {
    setup: `Export what is missing, or put it in ${SECRETS_PATH}.`,
    auth: "Do as that says, then run tmcp-dev doctor again.",
  };
  return { what: fullMessage, fix: fixes[code] ?? unreachable };
}

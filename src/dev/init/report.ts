import { enabledTools } from "../../manifest/project.ts";
import { MANIFEST_PATH, SECRETS_PATH } from "../../manifest/types.ts";
import { readSecrets } from "../../manifest/variables.ts";
import { count } from "../../output/printable.ts";
import { renewalHints } from "../marked-block.ts";
import { allNeededVariables } from "./needed-variables.ts";
import type { Plan } from "./plan.ts";
import type { Update } from "./save.ts";

const ALWAYS_SET = ["HOME", "PATH", "PWD"];

export function checkReport({ changes, hasDrifted }: Update): string {
  const state = hasDrifted ? "is out of date. Run tmcp-dev init and commit it." : "is up to date.";
  return [...changes, `${MANIFEST_PATH} ${state}`].join("\n");
}

export function initReport(
  { next, changes, hasDrifted }: Update,
  plan: Plan,
  root: string,
  isComplete: boolean,
): string {
  const variables = allNeededVariables(next).filter((name) => !ALWAYS_SET.includes(name));
  const settings = [...plan.extracted.values()].flatMap((it) => it.settings).filter((name) => variables.includes(name));
  const secrets = readSecrets(root);
  const stored = variables.filter((name) => Object.hasOwn(secrets, name));
  const lines = [
    ...changes,
    `${hasDrifted ? "Wrote" : "No change to"} ${MANIFEST_PATH}: ${count(enabledTools(next).length, "tool")} enabled.`,
    changes.some((line) => line.endsWith("(disabled)")) &&
      "New tools arrive disabled; tmcp-dev enable ALIAS accepts one.",
    stored.length > 0 && `Kept out of it, in ${SECRETS_PATH}, which git ignores: ${count(stored.length, "value")}.`,
    settings.length > 0 &&
      `Only because git has no commit of them: ${settings.join(" ")}. If they are no secret, commit the config and run init again.`,
    variables.length > 0 && `A sandbox must set: ${variables.join(" ")}`,
    ...(hasDrifted ? renewalHints(root) : []),
    isComplete && `Next: run tmcp list, curate with tmcp-dev enable and disable, and commit ${MANIFEST_PATH}.`,
  ];
  return lines.filter(Boolean).join("\n");
}

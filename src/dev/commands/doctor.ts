import { command } from "../../cli/command.ts";
import { Failure, type FailureCode } from "../../failure.ts";
import { findProjectRoot } from "../../manifest/locate.ts";
import { loadProject, type Project, serverOf } from "../../manifest/project.ts";
import { MANIFEST_PATH, MANIFEST_VERSION } from "../../manifest/types.ts";
import { workspaceVariables } from "../../manifest/variables.ts";
import { count, printable } from "../../output/printable.ts";
import { findServers } from "../config/find.ts";
import { CONFIG_FLAGS } from "../config-flags.ts";
import { configProblems, connectionProblem, driftProblems, fileProblems, type Problem } from "../doctor/findings.ts";
import { type Plan, planFor } from "../init/plan.ts";
import { surveyAll } from "../init/survey-all.ts";

export const doctor = command({
  description: "Check the manifest and every server, and say how to fix what is wrong",
  args: CONFIG_FLAGS,
  examples: ["tmcp-dev doctor", "tmcp-dev doctor --server github --debug"],
  async run({ args, repeated, terminal, signal }) {
    const here = process.cwd();
    const hasManifest = findProjectRoot(here) !== undefined;
    const project = hasManifest ? loadProject(here) : beforeInit(here);
    const { manifest } = project;
    const only = repeated("server");
    const { problems, plan } = compareWithConfig(project, args, only);
    const findings = plan?.findings(new Map()) ?? [];
    if (!hasManifest) problems.push({ what: `There is no ${MANIFEST_PATH} here or above.`, fix: "Run tmcp-dev init." });
    problems.push(...fileProblems(project));
    const unknown = only.find(
      (name) => !Object.hasOwn(manifest.mcpServers, name) && !findings.some((it) => it.name === name),
    );
    if (unknown !== undefined)
      throw new Failure("usage", `There is no server named "${unknown}". tmcp-dev servers shows them.`);

    // The manifest's own entries are tried, since those are what an agent's calls use.
    const names = Object.keys(manifest.mcpServers).filter((name) => only.length === 0 || only.includes(name));
    const recorded = names.map((name) => [name, () => serverOf(project, name)] as const);
    // One that only the config has may be missing because init failed on it.
    const resolvers = new Map([...(plan?.resolvers ?? []), ...recorded]);
    const { found, failed, closed } = await surveyAll(resolvers, terminal, signal, { quiet: true });
    const lines: string[] = [];
    let outcome: FailureCode | undefined;
    for (const name of resolvers.keys()) {
      const [survey, failure] = [found.get(name), failed.get(name)];
      if (survey && !names.includes(name)) continue;
      const configured = findings.find((finding) => finding.name === name);
      const entry = names.includes(name) ? manifest.mcpServers[name] : configured?.entry;
      const own = survey ? driftProblems(manifest, name, survey, configured) : [];
      if (failure) own.push(connectionProblem(failure, entry?.command !== undefined));
      outcome ??= failure?.code;
      problems.push(...own);
      const healthy = `${name}: reachable over ${survey?.facts.transport} (${survey?.facts.protocolVersion}), and matches the manifest`;
      if (own.length === 0) lines.push(`${terminal.paint("green", "✔")} ${printable(healthy)}`);
    }
    for (const { what, fix } of problems) {
      lines.push(`${terminal.paint("red", "✘")} ${printable(`${what}\nFix: ${fix}`).replaceAll("\n", "\n  ")}`);
    }
    lines.push(problems.length > 0 ? `${count(problems.length, "problem")} found.` : `${MANIFEST_PATH} is in order.`);
    await terminal.printStyled(lines.join("\n")).finally(() => closed);
    return outcome ?? (problems.length > 0 ? "setup" : undefined);
  },
});

function beforeInit(root: string): Project {
  const manifest = { version: MANIFEST_VERSION, mcpServers: {}, mcpTools: {} };
  return { root, directory: root, pin: undefined, files: [], manifest, variables: workspaceVariables(root) };
}

function compareWithConfig(
  project: Project,
  { user, configpath }: { user?: boolean; configpath?: string },
  only: string[],
): { problems: Problem[]; plan?: Plan } {
  try {
    const all = findServers({ root: project.root, user, configPath: configpath });
    const isWanted = ({ name }: { name: string }): boolean => only.length === 0 || only.includes(name);
    const found = { ...all, servers: all.servers.filter(isWanted), invalid: all.invalid.filter(isWanted) };
    const plan = planFor(found, project.manifest, project.root);
    return { problems: configProblems(project, found, plan), plan };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { problems: [{ what: error.fullMessage, fix: "Correct it and run tmcp-dev init." }] };
  }
}

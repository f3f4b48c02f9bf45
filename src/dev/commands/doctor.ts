import { command } from "../../cli/command.ts";
import { Failure, type FailureCode } from "../../failure.ts";
import { loadProject, type Project, serverOf } from "../../manifest/project.ts";
import { MANIFEST_PATH } from "../../manifest/types.ts";
import { count, printable } from "../../output/printable.ts";
import { findServers } from "../config/find.ts";
import { CONFIG_FLAGS } from "../config-flags.ts";
import { configProblems, connectionProblem, driftProblems, fileProblems, type Problem } from "../doctor/findings.ts";
import type { Finding } from "../init/curate.ts";
import { planFor } from "../init/plan.ts";
import { surveyAll } from "../init/survey-all.ts";

export const doctor = command({
  description: "Check the manifest and every server, and say how to fix what is wrong",
  args: CONFIG_FLAGS,
  examples: ["tmcp-dev doctor", "tmcp-dev doctor --server github --debug"],
  async run({ args, repeated, terminal, signal }) {
    const project = loadProject(process.cwd());
    const { manifest } = project;
    const only = repeated("server");
    const { problems, findings } = compareWithConfig(project, args, only);
    problems.push(...fileProblems(project));
    const unknown = only.find(
      (name) => !Object.hasOwn(manifest.mcpServers, name) && !findings.some((it) => it.name === name),
    );
    if (unknown !== undefined)
      throw new Failure("usage", `There is no server named "${unknown}". tmcp-dev servers shows them.`);

    // The manifest's own entries are tried, since those are what an agent's calls use.
    const names = Object.keys(manifest.mcpServers).filter((name) => only.length === 0 || only.includes(name));
    const resolvers = new Map(names.map((name) => [name, () => serverOf(project, name)]));
    const { found, failed, closed } = await surveyAll(resolvers, terminal, signal, { quiet: true });
    const lines: string[] = [];
    let outcome: FailureCode | undefined;
    for (const name of names) {
      const [survey, failure] = [found.get(name), failed.get(name)];
      const configured = findings.find((finding) => finding.name === name);
      const own = survey ? driftProblems(manifest, name, survey, configured) : [];
      if (failure) own.push(connectionProblem(failure, manifest.mcpServers[name]?.command !== undefined));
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

function compareWithConfig(
  project: Project,
  { user, configpath }: { user?: boolean; configpath?: string },
  only: string[],
): { problems: Problem[]; findings: Finding[] } {
  try {
    const all = findServers({ root: project.root, user, configPath: configpath });
    const isWanted = ({ name }: { name: string }): boolean => only.length === 0 || only.includes(name);
    const found = { ...all, servers: all.servers.filter(isWanted), invalid: all.invalid.filter(isWanted) };
    const plan = planFor(found, project.manifest, project.root);
    return { problems: configProblems(project, found, plan), findings: plan.findings(new Map()) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { problems: [{ what: error.fullMessage, fix: "Correct it and run tmcp-dev init." }], findings: [] };
  }
}

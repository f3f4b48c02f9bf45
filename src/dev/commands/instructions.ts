import { basename } from "node:path";
import { GUIDE } from "../../agent/guide.ts";
import { command } from "../../cli/command.ts";
import { readSettingsFile } from "../../json/file.ts";
import { enabledTools, loadProject } from "../../manifest/project.ts";
import type { Manifest } from "../../manifest/types.ts";
import { abridge, count } from "../../output/printable.ts";
import { writeAtomically } from "../atomic-file.ts";
import { BEGIN, END, withBlock } from "../marked-block.ts";

const NAMES_CHARACTERS = 1200;

export const instructions = command({
  description: "Print what an agent needs to know, for AGENTS.md, CLAUDE.md or a SKILL.md",
  args: {
    write: { type: "string", valueHint: "file", description: "Add or update the marked block in this file" },
    skill: { type: "boolean", description: "Make a skill, with its front matter (the default for a SKILL.md)" },
  },
  examples: ["tmcp-dev instructions --write AGENTS.md", "tmcp-dev instructions --write .claude/skills/tmcp/SKILL.md"],
  async run({ args: { write: path, skill }, terminal }) {
    const servers = toolNamesByServer(loadProject(process.cwd()).manifest);
    const block = blockFor(servers);
    const head = skill || basename(path ?? "") === "SKILL.md" ? frontMatter([...servers.keys()]) : "";
    if (path === undefined) return terminal.print(head + block);
    const old = readSettingsFile(path)?.toString();
    const updated = withBlock(old ?? head, block, path);
    if (updated !== old) writeAtomically(path, updated);
    return terminal.print(updated === old ? `${path} is up to date.` : `Wrote the tmcp block in ${path}.`);
  },
});

/** From the aliases alone: a server's own words do not belong among an agent's standing instructions. */
function toolNamesByServer(manifest: Manifest): Map<string, string[]> {
  const servers = new Map<string, string[]>();
  for (const { alias } of enabledTools(manifest)) {
    const [server = "", ...name] = alias.replace(/[^\w.-]/g, "_").split("__");
    servers.get(server)?.push(name.join("__")) ?? servers.set(server, [name.join("__")]);
  }
  return servers;
}

function blockFor(servers: Map<string, string[]>): string {
  const share = Math.max(40, Math.min(260, NAMES_CHARACTERS / servers.size));
  const lines = Array.from(
    servers,
    ([server, names]) => `- \`${server}\` (${count(names.length, "tool")}): ${abridge(names.join(", "), share)}`,
  );
  const introduction =
    "Run `tmcp` in the shell to use this project's MCP tools. An ALIAS is `server__tool`; get its parameters from `tmcp list`.";
  return [BEGIN, "## MCP tools", "", introduction, "", ...lines, "", "```", GUIDE, "```", END].join("\n");
}

function frontMatter(servers: string[]): string {
  const description = `Call this project's MCP tools from the shell with tmcp. Use when a task needs ${abridge(servers.join(", "), 600) || "one"}.`;
  return `---\nname: tmcp\ndescription: ${JSON.stringify(description)}\n---\n\n`;
}

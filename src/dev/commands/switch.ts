import { join } from "node:path";
import { type Command, command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import { isEnabled, loadProject } from "../../manifest/project.ts";
import { MANIFEST_PATH, type Manifest, type ToolEntry } from "../../manifest/types.ts";
import { count } from "../../output/printable.ts";
import { nearest } from "../../output/suggest.ts";
import { matchesGlob } from "../config/tool-filter.ts";
import { whileLocked, writeManifest } from "../manifest/write.ts";
import { renewalHints } from "../marked-block.ts";

export const enable = switchCommand("enable", "Let agents list and call tools");
export const disable = switchCommand("disable", "Hide tools from agents and refuse calls to them");

function switchCommand(verb: "enable" | "disable", description: string): Command {
  const enabled = verb === "enable";
  return command({
    description,
    args: {
      tools: { type: "positional", required: false, description: "Aliases, server names, or globs with * and ?" },
    },
    variadic: true,
    examples: [
      `tmcp-dev ${verb} fs__write_file fs__move_file`,
      `tmcp-dev ${verb} 'gh__*_issue'`,
      `tmcp-dev ${verb} gh`,
    ],
    async run({ words, rest, terminal }) {
      const patterns = [...words, ...rest];
      const { root, manifest: current } = loadProject(process.cwd());
      if (patterns.length === 0) {
        const others = Object.keys(current.mcpTools).filter((alias) => isEnabled(current.mcpTools[alias]) !== enabled);
        const problem = `Name the tools to ${verb}: aliases, or a glob such as 'fs__*'. It could ${verb}:`;
        throw new Failure("usage", [problem, ...(others.length > 0 ? others : ["none"])].join("\n  "));
      }
      const lines = await whileLocked(root, () => {
        const { manifest } = loadProject(root);
        const chosen = new Map(patterns.flatMap((pattern) => matching(manifest, pattern)));
        const changed = [...chosen].filter(
          ([, tool]) => isEnabled(tool) !== enabled || tool.enabledBeforeConfigDenied === !enabled,
        );
        for (const [, tool] of changed) {
          tool.enabled = enabled;
          if (tool.enabledBeforeConfigDenied !== undefined) tool.enabledBeforeConfigDenied = enabled;
        }
        if (changed.length > 0) writeManifest(join(root, MANIFEST_PATH), manifest);
        const unchanged = chosen.size - changed.length;
        return [
          ...changed.map(([alias]) => `${verb}d ${alias}`),
          ...(unchanged > 0 ? [`${count(unchanged, "tool")} already ${verb}d`] : []),
        ];
      });
      await terminal.print(lines.join("\n"));
      for (const hint of renewalHints(root)) terminal.warn(hint);
    },
  });
}

function matching({ mcpTools }: Manifest, pattern: string): [string, ToolEntry][] {
  const all = Object.entries(mcpTools);
  const byAlias = all.filter(([alias]) => matchesGlob(pattern, alias));
  const byServer = all.filter(([, { server }]) => server === pattern);
  const byPrefix = all.filter(([alias]) => alias.startsWith(`${pattern}__`));
  const found = [byAlias, byServer, byPrefix].find((tools) => tools.length > 0);
  if (found) return found;
  const near = nearest(pattern, Object.keys(mcpTools), 3);
  const suggestion = near.length > 0 ? ` Did you mean ${near.join(" or ")}?` : ` The aliases are in ${MANIFEST_PATH}.`;
  throw new Failure("usage", `No tool matches ${pattern}, so nothing was changed.${suggestion}`);
}

import { command } from "../../cli/command.ts";
import { findProjectRoot } from "../../manifest/locate.ts";
import { printJson } from "../../output/document.ts";
import { count } from "../../output/printable.ts";
import { findKeepers, type RunningKeeper } from "../keepers.ts";

const ALL = { type: "boolean", description: "Those of every project, as outside a project" } as const;
const NONE = "No server is kept connected.";

async function keepersInScope(all: boolean | undefined): Promise<RunningKeeper[]> {
  const root = all ? undefined : findProjectRoot(process.cwd());
  const keepers = (await findKeepers()).filter(({ project }) => root === undefined || project === root);
  return keepers.sort((a, b) => (a.project + a.server < b.project + b.server ? -1 : 1));
}

export const status = command({
  description: "Show the servers that are kept connected",
  args: { all: ALL, format: { type: "enum", options: ["text", "json"], description: "The output's form" } },
  examples: ["tmcp-dev status", "tmcp-dev status --all --format json"],
  async run({ args, terminal }) {
    const keepers = (await keepersInScope(args.all)).map(({ server, project, pid, calls, running, idleSeconds }) => ({
      ...{ server, project, pid, calls, running, idleSeconds },
    }));
    if (args.format === "json") return printJson(terminal, { keepers });
    const lines = keepers.map(({ server, project, pid, calls, running, idleSeconds }) => {
      const activity = running > 0 ? `${running} running` : `idle for ${idleSeconds} s`;
      return `${server}  pid ${pid}  ${count(calls, "call")}  ${activity}  ${project}`;
    });
    return terminal.print(lines.join("\n") || NONE);
  },
});

export const stop = command({
  description: "End kept connections and their servers",
  args: { servers: { type: "positional", required: false, description: "Only these servers" }, all: ALL },
  variadic: true,
  examples: ["tmcp-dev stop", "tmcp-dev stop browser", "tmcp-dev stop --all"],
  async run({ args, words, terminal }) {
    const all = await keepersInScope(args.all);
    const keepers = all.filter(({ server }) => words.length === 0 || words.includes(server));
    await Promise.all(keepers.map((keeper) => keeper.stop()));
    const kept = [...new Set(all.map(({ server }) => server))].join(", ");
    const none = kept === "" ? NONE : `${words.join(", ")}: not kept connected. Those that are: ${kept}.`;
    return terminal.print(keepers.map(({ server, pid }) => `stopped ${server} (pid ${pid})`).join("\n") || none);
  },
});

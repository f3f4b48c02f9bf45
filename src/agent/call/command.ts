import { type Command, command } from "../../cli/command.ts";
import { numberFlag } from "../../cli/flags.ts";
import { ServerPool } from "../../client/pool.ts";
import { Failure } from "../../failure.ts";
import { KeptCaller, keepAliveMs } from "../../keeper/caller.ts";
import type { Project } from "../../manifest/project.ts";
import { readArguments } from "../arguments/read.ts";
import { requireTool } from "../find.ts";
import { CALL_FLAGS, presentationOf, settingsOf } from "./options.ts";
import { type PreparedCall, perform } from "./perform.ts";

export function callCommand(openProject: (alias?: string) => Project): Command {
  return command({
    description: "Call a tool",
    args: {
      alias: { type: "positional", required: false, description: "The tool, as tmcp list shows it" },
      args: {
        type: "positional",
        required: false,
        description: "A JSON object, key=value pairs, @file, or - for stdin",
      },
      ...CALL_FLAGS,
      batch: { type: "boolean", description: 'Read lines of {"id":…,"tool":…,"args":{…}} from stdin; print NDJSON' },
      jobs: { type: "string", valueHint: "N", description: "How many calls of a batch may run at once (default 1)" },
    },
    variadic: true,
    flagAdvice: "A tool's own arguments are written key=value.",
    examples: [
      "tmcp call fs__read_text_file path=notes.md --format text",
      `tmcp call gh__list_issues '{"state":"open"}' --format data | jq '.[].title'`,
      "tmcp call fs__read_text_file path=notes.md | jq -j '.content[].text | .. | strings'",
      `echo '{"id":1,"tool":"fs__list_directory","args":{"path":"."}}' | tmcp call --batch`,
    ],
    async run({ args: flags, words, rest, terminal, signal }) {
      const [alias, ...given] = [...words, ...rest];
      const presentation = presentationOf(flags, terminal);
      const settings = settingsOf(flags, terminal);
      const jobs = numberFlag("--jobs", flags.jobs, 1);
      const keepAlive = keepAliveMs();
      const pool = new ServerPool((server, project) => new KeptCaller(server, project, keepAlive));

      const prepare = async (): Promise<PreparedCall> => {
        if (alias === undefined)
          throw new Failure("usage", "Name a tool: tmcp call ALIAS [ARGS]. tmcp list shows them.");
        if (jobs !== undefined) throw new Failure("usage", "--jobs goes with --batch.");
        const project = openProject(alias);
        const tool = await requireTool(project, alias);
        const args = await readArguments(given, tool, signal);
        return { tool, events: pool.call(project, tool, { args, ...settings }, signal) };
      };
      try {
        if (!flags.batch) return await perform(prepare, terminal, presentation);
        if (alias !== undefined) throw new Failure("usage", "--batch reads its calls from stdin and takes no alias.");
        if ((flags.format ?? "ndjson") !== "ndjson") throw new Failure("usage", "--batch prints only --format ndjson.");
        const { runBatch } = await import("./batch.ts");
        return await runBatch({
          project: openProject(),
          pool,
          jobs: jobs ?? 1,
          settings,
          presentation,
          terminal,
          signal,
        });
      } finally {
        terminal.endOutput();
        await pool.close();
      }
    },
  });
}

import { type Command, command } from "../../cli/command.ts";
import type { Project } from "../../manifest/project.ts";
import { LIST_FLAGS, showTools } from "./show.ts";

export function listCommand(openProject: () => Project): Command {
  return command({
    description: "List or search the enabled tools",
    args: {
      words: { type: "positional", required: false, description: "An alias, a server's name, or words to search for" },
      ...LIST_FLAGS,
    },
    variadic: true,
    examples: [
      "tmcp list",
      "tmcp list read a file",
      "tmcp list fs",
      "tmcp list fs__read_text_file",
      "tmcp list --format json",
    ],
    run: ({ args, words, rest, terminal }) => showTools(openProject().manifest, [...words, ...rest], args, terminal),
  });
}

import type { ArgsDef } from "citty";
import { agentCommands } from "../../agent/commands.ts";
import { type Command, command, type Program } from "../../cli/command.ts";
import { GLOBAL_FLAGS } from "../../cli/flags.ts";
import { Failure } from "../../failure.ts";
import { own } from "../../json/values.ts";
import { isEnabled, loadProject } from "../../manifest/project.ts";
import type { Manifest } from "../../manifest/types.ts";
import { Shape } from "../../schema/shape.ts";

/** Each script passes the words before the cursor to `completion --candidates`, so the logic is here and not in three shells. */
const SCRIPTS: Record<string, string> = {
  bash: `_tmcp() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    [[ $candidate == "\${COMP_WORDS[COMP_CWORD]}"* ]] && COMPREPLY+=("$candidate")
  done < <(tmcp-dev completion --candidates -- "\${COMP_WORDS[@]:0:COMP_CWORD}" 2>/dev/null)
  [[ \${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _tmcp tmcp tmcp-dev`,
  zsh: `#compdef tmcp tmcp-dev
_tmcp() {
  local -a candidates
  candidates=(\${(f)"$(tmcp-dev completion --candidates -- "\${(@)words[1,CURRENT-1]}" 2>/dev/null)"})
  compadd -S '' -- \${(M)candidates:#*=}
  compadd -- \${candidates:#*=} || _files
}
if [[ $funcstack[1] == _tmcp ]]; then _tmcp; else compdef _tmcp tmcp tmcp-dev; fi`,
  fish: `for program in tmcp tmcp-dev
  complete -c $program -f -a '(tmcp-dev completion --candidates -- (commandline -opc) 2>/dev/null)'
end`,
};

export function completionCommand(devCommands: Program["commands"]): Command {
  return command({
    description: "Print the completion script for bash, zsh or fish",
    args: {
      shell: { type: "positional", required: false, description: "bash, zsh or fish" },
      candidates: { type: "boolean", description: "For those scripts: what may follow the words after --" },
    },
    examples: [
      'eval "$(tmcp-dev completion bash)"',
      'eval "$(tmcp-dev completion zsh)"',
      "tmcp-dev completion fish | source",
    ],
    async run({ args, words: [shell = ""], rest: [program = "", ...typed], terminal }) {
      if (args.candidates) {
        const commands = program.endsWith("tmcp-dev") ? devCommands : agentCommands(undefined);
        // A name that came from a server is offered only if no shell could read it as more than a word.
        const safe = (await candidates(commands, typed)).filter((word) => /^[\w.-]+=?$/.test(word));
        return safe.length > 0 ? terminal.print(safe.join("\n")) : undefined;
      }
      const script = own(SCRIPTS, shell);
      if (script === undefined) throw new Failure("usage", "Name a shell: tmcp-dev completion bash, zsh or fish.");
      return terminal.print(script);
    },
  });
}

async function candidates(commands: Program["commands"], typed: string[]): Promise<string[]> {
  const name = typed.find((word) => own(commands, word));
  if (name === undefined) return Object.keys(commands);
  const definitions: ArgsDef = { ...(await commands[name]?.())?.args, ...GLOBAL_FLAGS };
  const flagOf = (word = ""): ArgsDef[string] | undefined =>
    word.startsWith("--") ? own(definitions, word.slice(2)) : undefined;
  const takesValue = (word: string | undefined): boolean => (flagOf(word)?.type ?? "boolean") !== "boolean";
  const previous = flagOf(typed.at(-1));
  if (takesValue(typed.at(-1))) return previous?.type === "enum" ? (previous.options ?? []) : [];
  const flags = Object.keys(definitions).flatMap((flag) =>
    definitions[flag]?.type === "positional" ? [] : [`--${flag}`],
  );
  const after = typed.slice(typed.indexOf(name) + 1);
  const [operand] = after.filter((word, index) => !word.startsWith("-") && !takesValue(after[index - 1]));
  return [...(name === "completion" ? Object.keys(SCRIPTS) : namesFor(name, operand)), ...flags];
}

function namesFor(name: string, operand: string | undefined): string[] {
  let manifest: Manifest;
  try {
    manifest = loadProject(process.cwd()).manifest;
  } catch {
    return [];
  }
  const { mcpServers, mcpTools } = manifest;
  const aliases = (enabled: boolean): string[] =>
    Object.keys(mcpTools).filter((alias) => isEnabled(mcpTools[alias]) === enabled);
  if (name === "call" && operand !== undefined) {
    const tool = own(mcpTools, operand);
    return isEnabled(tool) ? Shape.of(tool?.parameters).propertyNames.map((key) => `${key}=`) : [];
  }
  if (name === "list") return [...Object.keys(mcpServers), ...aliases(true)];
  if (["call", "disable", "enable"].includes(name)) return aliases(name !== "enable");
  return ["login", "logout", "stop"].includes(name) ? Object.keys(mcpServers) : [];
}

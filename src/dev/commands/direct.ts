import { quote } from "shlex";
import { readArguments } from "../../agent/arguments/read.ts";
import { CALL_FLAGS, presentationOf, settingsOf } from "../../agent/call/options.ts";
import { type PreparedCall, perform } from "../../agent/call/perform.ts";
import { requireTool } from "../../agent/find.ts";
import { showTools } from "../../agent/list/show.ts";
import { command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import { isObject, parseOrUndefined } from "../../json/values.ts";
import { type ResolvedServer, resolveServer } from "../../manifest/resolve.ts";
import { literal } from "../../manifest/template.ts";
import { MANIFEST_VERSION, type Manifest, type ServerEntry } from "../../manifest/types.ts";
import { workspaceVariables } from "../../manifest/variables.ts";
import { freshConnection, type Survey, survey } from "../init/survey.ts";
import { exampleArguments } from "../manifest/example.ts";
import { type Extracted, extractSecrets } from "../secrets/extract.ts";

const SERVER = "direct";
const USAGE = "Write tmcp-dev direct URL list|call …, or tmcp-dev direct list|call … -- COMMAND [ARG…].";

export const direct = command({
  description: "List or call a server's tools with no config and no manifest",
  args: {
    url: { type: "positional", required: false, description: "The server; leave it out for a command after --" },
    action: { type: "positional", required: false, description: "list [WORDS], or call TOOL [ARGS]" },
    headers: { type: "string", valueHint: "json", description: "An object of headers; values may use ${VAR}" },
    ...CALL_FLAGS,
  },
  variadic: true,
  examples: [
    `tmcp-dev direct https://docs.example/mcp list --headers '{"Authorization":"Bearer \${DOCS_TOKEN}"}'`,
    "tmcp-dev direct https://docs.example/mcp call search query=install",
    "tmcp-dev direct call echo message=hi -- npx -y @modelcontextprotocol/server-everything",
  ],
  async run({ args: flags, words, rest, terminal, signal }) {
    const [action, ...operands] = rest.length > 0 ? words : words.slice(1);
    const [name, ...given] = operands;
    if (action !== "list" && (action !== "call" || name === undefined)) throw new Failure("usage", USAGE);
    const presentation = presentationOf(flags, terminal);
    const settings = { ...settingsOf(flags, terminal), debug: false };
    const connection = freshConnection(resolved(entryFor(words[0], rest, flags.headers)), terminal);
    // The example leaves out the server's own address or command line, which may hold a secret.
    const spell = (tool: string, example: string): string =>
      rest.length > 0
        ? `tmcp-dev direct call ${tool} ${example} -- COMMAND`
        : `tmcp-dev direct URL call ${tool} ${example}`;

    const prepare = async (): Promise<PreparedCall> => {
      const manifest = manifestOf(await survey(connection, signal), spell);
      const tool = await requireTool({ manifest, pin: undefined }, name as string, "list, in place of call,");
      const args = await readArguments(given, tool, signal);
      return { tool, events: connection.call(tool, { args, ...settings }, signal) };
    };
    try {
      if (action === "call") return await perform(prepare, terminal, presentation);
      const format = flags.format === "data" ? "json" : flags.format;
      return await showTools(
        manifestOf(await survey(connection, signal), spell),
        operands,
        { ...flags, format },
        terminal,
      );
    } finally {
      terminal.endOutput();
      await connection.close();
    }
  },
});

/** Its secrets are found as init finds them, so that no message shows one. */
function resolved(given: ServerEntry): ResolvedServer {
  const root = process.cwd();
  const extracted = extractSecrets([{ name: SERVER, entry: given, sources: [], keptApart: [] }], root);
  const { entry, secrets } = extracted.get(SERVER) as Extracted;
  return resolveServer(SERVER, entry, workspaceVariables(root, secrets));
}

function entryFor(url: string | undefined, [program, ...args]: string[], headersText: string | undefined): ServerEntry {
  const headers = headersText === undefined ? {} : parseOrUndefined(headersText);
  if (!isObject(headers) || !Object.values(headers).every((value) => typeof value === "string")) {
    throw new Failure("usage", `--headers takes a JSON object of strings, such as '{"X-Team":"blue"}'.`);
  }
  if (program === undefined) return { url, headers: headers as Record<string, string> };
  if (headersText !== undefined) throw new Failure("usage", "--headers goes with a URL, not with a command.");
  return { command: literal(program), args: args.map(literal) };
}

/** Tools go by their own names here, and win over a prompt or resource entry of the same name. */
function manifestOf({ offers, facts }: Survey, spell: (tool: string, args: string) => string): Manifest {
  const ordered = [...offers.filter(({ method }) => method), ...offers.filter(({ method }) => !method)];
  const tools = ordered.map((offer) => {
    const alias = offer.method === "prompts/get" ? `prompt_${offer.name}` : offer.name;
    const example = spell(quote(alias), exampleArguments(offer.parameters));
    return [alias, { ...offer, enabled: true, server: SERVER, example_terminal_command: example }];
  });
  return { version: MANIFEST_VERSION, mcpServers: { [SERVER]: facts }, mcpTools: Object.fromEntries(tools) };
}

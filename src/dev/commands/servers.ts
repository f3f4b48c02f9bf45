import { command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import type { ServerEntry } from "../../manifest/types.ts";
import { workspaceVariables } from "../../manifest/variables.ts";
import { printJson } from "../../output/document.ts";
import { type ConfiguredServer, displayPath } from "../config/find.ts";
import { resolveConfigured } from "../config/resolve.ts";
import { maskedEntry, revealedEntry } from "../config/views.ts";
import { CONFIG_FLAGS, configFromFlags, configHints } from "../config-flags.ts";
import { type Extracted, extractSecrets } from "../secrets/extract.ts";

interface Shown {
  server: ConfiguredServer;
  entry: ServerEntry;
  /** Why the server could not be used as things stand. */
  problem?: string;
}

export const servers = command({
  description: "Show the servers in your MCP config files, and where each is defined",
  args: {
    ...CONFIG_FLAGS,
    reveal: { type: "boolean", description: "Show secrets and the values of variables" },
    format: { type: "enum", options: ["text", "json"], default: "text", description: "The output's form" },
  },
  examples: [
    "tmcp-dev servers",
    "tmcp-dev servers --user --server github",
    "tmcp-dev servers --configpath team.json --reveal --format json",
  ],
  async run(context) {
    const { args, terminal } = context;
    const { root, found } = configFromFlags(context);
    const shown = show(found.servers, root, args.reveal === true);

    if (args.format === "json") {
      const byName = Object.fromEntries(shown.map((it) => [it.server.name, asJson(it, args.reveal === true)]));
      await printJson(terminal, { servers: byName });
    } else if (shown.length > 0) {
      await terminal.print(shown.map((it) => asText(it, root)).join("\n\n"));
    }

    const problems = shown.flatMap(({ server, problem }) => (server.enabled && problem ? [problem] : []));
    const faults = found.invalid.map(({ message }) => message);
    for (const line of [...found.notes, ...configHints(found, root), ...problems, ...faults]) terminal.warn(line);
    // Without --reveal no value was asked for, so an unset variable is only a warning.
    return faults.length > 0 || (args.reveal && problems.length > 0) ? "setup" : undefined;
  },
});

function show(configured: ConfiguredServer[], root: string, reveal: boolean): Shown[] {
  const variables = workspaceVariables(root);
  const extracted = extractSecrets(configured, root);
  return configured.map((server) => {
    const masked = maskedEntry(extracted.get(server.name) as Extracted, root);
    try {
      const resolved = resolveConfigured(server, variables);
      return { server, entry: reveal ? revealedEntry(resolved) : masked };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { server, entry: masked, problem: error.message };
    }
  });
}

function asJson({ server, entry }: Shown, reveal: boolean): object {
  const { transport = "auto", oauth, connectTimeoutMs, ...connection } = entry;
  const { file, dialect, enabled, allowTools, denyTools } = server;
  // The revealed form is fixed, so that it compares equal whichever client's file it came from.
  const details = reveal ? {} : { oauth, connectTimeoutMs, file, dialect };
  return { transport, ...connection, enabled: enabled ? undefined : false, allowTools, denyTools, ...details };
}

function asText({ server, entry }: Shown, root: string): string {
  const { command, args = [], cwd, env, url, headers, headersHelper, oauth, timeoutMs, connectTimeoutMs } = entry;
  const pairs = (record: object | undefined, separator: string) =>
    Object.entries(record ?? {}).map((pair) => pair.join(separator));
  const word = (text: string) => (/^[^\s"']+$/.test(text) ? text : JSON.stringify(text));
  const rows = {
    command: command && [command, ...args].map(word).join(" "),
    cwd,
    env: pairs(env, "="),
    url,
    header: pairs(headers, ": "),
    helper: headersHelper,
    oauth: oauth === false ? "off" : pairs(oauth, "="),
    timeout: [
      timeoutMs && `${timeoutMs / 1000} s a call`,
      connectTimeoutMs && `${connectTimeoutMs / 1000} s to connect`,
    ],
    allow: server.allowTools && (server.allowTools.join(", ") || "no tool"),
    deny: server.denyTools?.join(", "),
  };
  const lines = Object.entries(rows).flatMap(([label, values]) =>
    [values].flat().flatMap((value) => (value ? [`  ${label.padEnd(8)} ${value}`] : [])),
  );
  const kind = `${entry.transport ?? "auto"}${server.enabled ? "" : ", off"}`;
  const files = server.sources.map(({ file }) => displayPath(file, root)).join(" over ");
  return [`${server.name} (${kind}) from ${files}`, ...lines].join("\n");
}

import type { ArgsDef } from "citty";
import type { Invocation } from "../cli/command.ts";
import { findProjectRoot } from "../manifest/locate.ts";
import { displayPath, type FoundConfig, findServers } from "./config/find.ts";

/** The flags of every command that reads clients' config files. */
export const CONFIG_FLAGS = {
  user: { type: "boolean", description: "Also read your personal config files" },
  configpath: { type: "string", valueHint: "file", description: "Read this config file and no other" },
  server: { type: "string", valueHint: "name", description: "Only this server (may be repeated)" },
} as const satisfies ArgsDef;

type FlagContext = Pick<Invocation, "repeated"> & { args: { user?: boolean; configpath?: string } };

/** The project is the working directory if that has config files of its own, and else the nearest with a manifest. */
export function configFromFlags({ args, repeated }: FlagContext): { root: string; found: FoundConfig } {
  const here = process.cwd();
  const above = findProjectRoot(here) ?? here;
  const root = above === here || findServers({ root: here }).files.length > 0 ? here : above;
  return { root, found: findServers({ root, user: args.user, configPath: args.configpath, only: repeated("server") }) };
}

/** Where else servers are, or could be put. */
export function configHints({ files, personalFiles }: FoundConfig, root: string): string[] {
  if (personalFiles.length > 0) {
    const list = personalFiles.map((file) => displayPath(file, root)).join(", ");
    return [`Personal files hold servers that were not read: ${list}. Add --user to read them.`];
  }
  return files.length > 0
    ? []
    : ['No servers were found. Put one under "mcpServers" in .mcp.json, or name a file with --configpath.'];
}

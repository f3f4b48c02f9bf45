import type { ArgsDef } from "citty";
import type { Invocation } from "../cli/command.ts";
import { type FoundConfig, findServers } from "./config/find.ts";

/** The flags of every command that reads clients' config files. */
export const CONFIG_FLAGS = {
  user: { type: "boolean", description: "Also read your personal config files" },
  configpath: { type: "string", valueHint: "file", description: "Read this config file and no other" },
  server: { type: "string", valueHint: "name", description: "Only this server (may be repeated)" },
} as const satisfies ArgsDef;

type FlagContext = Pick<Invocation, "repeated"> & { args: { user?: boolean; configpath?: string } };

/** Takes a command's context as it is. */
export function configFromFlags({ args, repeated }: FlagContext, root: string): FoundConfig {
  return findServers({ root, user: args.user, configPath: args.configpath, only: repeated("server") });
}

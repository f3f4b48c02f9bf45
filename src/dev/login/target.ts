import { quote } from "shlex";
import { Failure } from "../../failure.ts";
import { own } from "../../json/values.ts";
import { findProjectRoot } from "../../manifest/locate.ts";
import type { RemoteServer, ResolvedServer } from "../../manifest/resolve.ts";
import { resolveServer } from "../../manifest/resolve.ts";
import { workspaceVariables } from "../../manifest/variables.ts";
import { displayPath } from "../config/find.ts";
import { configFromFlags } from "../config-flags.ts";
import { planFor } from "../init/plan.ts";
import { readPrevious } from "../manifest/previous.ts";

interface ConfigChoice {
  user?: boolean;
  configpath?: string;
}

export interface Target {
  server: RemoteServer;
  /** The command that makes use of a new login. */
  nextStep: string;
  /** The config file that now gives the server another URL than the manifest does. */
  movedIn?: string;
}

/** The manifest's server of this name, or else the config's. A config flag goes straight to the config. */
export function findTarget(name: string | undefined, choice: ConfigChoice): Target {
  if (name === undefined) throw new Failure("usage", "Name the server. tmcp-dev servers lists them.");
  const flags = [choice.user && "--user", choice.configpath && `--configpath ${quote(choice.configpath)}`];
  const init = ["tmcp-dev init", ...flags.filter(Boolean)].join(" ");
  const inManifest = flags.some(Boolean) ? undefined : fromManifest(name);
  return inManifest ?? { server: fromConfig(name, choice).server, nextStep: init };
}

function fromManifest(name: string): Target | undefined {
  const root = findProjectRoot(process.cwd());
  if (root === undefined) return undefined;
  const { mcpServers, mcpTools } = readPrevious(root, [name]).manifest;
  const entry = own(mcpServers, name);
  if (!entry) return undefined;
  const server = remote(resolveServer(name, entry, workspaceVariables(root)));
  const hasTools = Object.values(mcpTools).some((tool) => tool.server === name);
  return { server, nextStep: hasTools ? `tmcp list ${quote(name)}` : "tmcp-dev init", movedIn: movedIn(server) };
}

function fromConfig(name: string, args: ConfigChoice): { server: RemoteServer; file: string } {
  const { root, found } = configFromFlags({ args, repeated: () => [name] });
  const [configured] = found.servers;
  if (!configured) throw new Failure("setup", found.invalid[0]?.message ?? found.notes.join("\n"));
  // The plan knows which parts of the entry are secret. A server that is turned off can still have a login.
  const plan = planFor(
    { ...found, servers: [{ ...configured, enabled: true }] },
    readPrevious(root, [name]).manifest,
    root,
  );
  const resolve = plan.resolvers.get(name) as () => ResolvedServer;
  return { server: remote(resolve()), file: displayPath(configured.file, process.cwd()) };
}

/** init cannot record a new URL before there is a login for it, so the manifest keeps the old one. */
function movedIn({ name, endpoint }: RemoteServer): string | undefined {
  try {
    const { server, file } = fromConfig(name, {});
    return server.endpoint.url === endpoint.url ? undefined : file;
  } catch (error) {
    // A manifest needs no config beside it.
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function remote(server: ResolvedServer): RemoteServer {
  const { name, endpoint } = server;
  if (!endpoint) throw new Failure("usage", `"${name}" is a stdio server, which takes credentials from its env.`);
  if (!URL.canParse(endpoint.url)) throw new Failure("setup", `The url of "${name}" is not an address. Correct it.`);
  return server;
}

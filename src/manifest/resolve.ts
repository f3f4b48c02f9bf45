import { basename, resolve } from "node:path";
import { Failure } from "../failure.ts";
import { helperEnvironment, inheritedEnvironment } from "./environment.ts";
import { upperSnake } from "./names.ts";
import { type Place, staysInPlace, trustOf } from "./places.ts";
import { createRedactor, type Redactor, type Secret } from "./redact.ts";
import { expand, type Reference } from "./template.ts";
import type { OAuthSettings, ServerEntry } from "./types.ts";
import { fromEnvironment, type Variables } from "./variables.ts";

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  /** What the entry sets. It goes on top of `inherited`. */
  env: Record<string, string>;
  inherited: Record<string, string>;
}

export interface Endpoint {
  url: string;
  headers: Record<string, string>;
  helper: { command: string; env: Record<string, string> } | undefined;
  oauth: OAuthSettings | false;
}

interface Resolved extends Redactor {
  name: string;
  root: string;
  entry: ServerEntry;
}

export type LocalServer = Resolved & { launch: Launch; endpoint?: undefined };
export type RemoteServer = Resolved & { endpoint: Endpoint; launch?: undefined };
export type ResolvedServer = LocalServer | RemoteServer;

/** Fills in an entry's references. It starts nothing. */
export function resolveServer(name: string, entry: ServerEntry, variables: Variables): ResolvedServer {
  const { root } = variables;
  const { redact, conceal } = createRedactor();
  const unset = new Set<string>();

  const fill = (field: Place["field"], template: string, key = ""): string | undefined => {
    let leftOut = false;
    const text = expand(template, (reference) => {
      const builtIn = builtInValue(reference.name, variables);
      if (builtIn !== undefined) return builtIn;
      const value = variableValue({ field, key, template }, reference, variables);
      const isPath = field === "command" || field === "cwd";
      if (value) conceal({ name: reference.name, value, onlyIfCredential: isPath });
      if (reference.fallback !== undefined) return value || reference.fallback;
      if (value === undefined && reference.optional) leftOut = true;
      // An empty credential is what a CI system gives for a secret that it does not have.
      else if (value === undefined || (value === "" && field === "headers")) unset.add(reference.name);
      return value ?? "";
    });
    return leftOut && key !== "" ? undefined : text;
  };
  const fillAll = (field: "env" | "headers" | "oauth"): Record<string, string> => {
    const filled = Object.entries(entry[field] || {}).map(([key, template]) => [key, fill(field, template, key)]);
    return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
  };

  const common = { name, root, entry, redact, conceal };
  const server: ResolvedServer = entry.command
    ? {
        ...common,
        launch: {
          command: fill("command", entry.command) ?? "",
          args: (entry.args ?? []).map((arg) => fill("args", arg) ?? ""),
          cwd: resolve(root, fill("cwd", entry.cwd ?? ".") ?? ""),
          env: fillAll("env"),
          inherited: inheritedEnvironment(entry, variables),
        },
      }
    : {
        ...common,
        endpoint: {
          url: fill("url", entry.url ?? "") ?? "",
          headers: fillAll("headers"),
          helper: entry.headersHelper
            ? { command: entry.headersHelper, env: helperEnvironment(entry, variables) }
            : undefined,
          oauth: entry.oauth !== false && withClientCredentials(fillAll("oauth"), name, conceal),
        },
      };
  if (unset.size > 0) throw unsetFailure(name, [...unset], variables);
  for (const [key, value] of Object.entries(server.launch?.env ?? server.endpoint?.headers ?? {})) {
    conceal({ name: key, value, onlyIfCredential: true });
  }
  return server;
}

/** Two variables let CI and sandboxes use a server that developers log in to with a browser. */
function withClientCredentials(
  configured: OAuthSettings,
  server: string,
  conceal: (secret: Secret) => void,
): OAuthSettings {
  const prefix = `TMCP_${upperSnake(server)}_CLIENT`;
  const [clientId, clientSecret] = [fromEnvironment(`${prefix}_ID`), fromEnvironment(`${prefix}_SECRET`)];
  if (!clientId || !clientSecret) return configured;
  conceal({ name: `${prefix}_SECRET`, value: clientSecret });
  const issuer = configured.issuer ?? fromEnvironment(`${prefix}_ISSUER`);
  return { ...configured, grant: "client_credentials", clientId, clientSecret, privateKey: undefined, issuer };
}

function builtInValue(name: string, variables: Variables): string | undefined {
  if (name === "workspaceFolder") return variables.root;
  if (name === "workspaceFolderBasename") return basename(variables.root);
  return name === "userHome" ? variables.get("HOME", true) : undefined;
}

function variableValue(place: Place, reference: Reference, variables: Variables): string | undefined {
  if (!variables.pinned) return variables.get(reference.name, false);
  const trust = trustOf(place, reference);
  const value = variables.get(reference.name, trust === "fixed");
  const isPinnedValue = (): boolean => value === variables.get(reference.name, true);
  if (trust !== "embedded" || value === undefined || staysInPlace(place, value) || isPinnedValue()) return value;
  throw new Failure(
    "setup",
    `${reference.name} goes into a command line or an address, so under a pin it may hold only letters, digits and _.+=~:%-. Put it in terminal-mcp/secrets.json and run the installer again.`,
  );
}

function unsetFailure(server: string, names: string[], { pinned }: Variables): Failure {
  const [subject, object] = names.length === 1 ? ["variable", "it"] : ["variables", "them"];
  const underPin = pinned ? " One that chooses a command or a host counts only when the installer runs." : "";
  const message = `The server "${server}" needs the ${subject} ${names.join(", ")}. Set ${object} and try again.`;
  const isMoved = !pinned && names.some((name) => name.startsWith("TMCP_") && !name.startsWith("TMCP_GATEWAY"));
  const fromConfig = isMoved ? " Where a config file has the value, tmcp-dev init stores it." : "";
  return new Failure("setup", message + underPin + fromConfig);
}

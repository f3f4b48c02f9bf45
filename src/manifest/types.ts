import type { JsonObject } from "../json/values.ts";

export const MANIFEST_VERSION = 1;
export const MANIFEST_PATH = "terminal-mcp/tools.json";
export const SECRETS_PATH = "terminal-mcp/secrets.json";

export interface Manifest {
  version: number;
  mcpServers: Record<string, ServerEntry>;
  mcpTools: Record<string, ToolEntry>;
}

export type TransportKind = "stdio" | "http" | "sse";

/** Its command, arguments, directory, URL, and `env`, `headers` and `oauth` values are templates. */
export interface ServerEntry {
  /** When absent, a command means stdio, and a URL is tried as Streamable HTTP and then as SSE. */
  transport?: TransportKind;
  command?: string;
  args?: string[];
  /** Relative to the project root. */
  cwd?: string;
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
  /** A shell command that prints a JSON object of headers. The shell expands it, so it is no template. */
  headersHelper?: string;
  /** `false` never sends a stored login. */
  oauth?: OAuthSettings | false;
  /** How long a call may be silent. */
  timeoutMs?: number;
  connectTimeoutMs?: number;
  /** The revision that init found, so that a call needs no probe. */
  protocolVersion?: string;
  /** The server asks for roots as it starts, and cannot work before it has them. */
  needsRoots?: boolean;
  /** The server is `tmcp-dev serve`: it takes `--input` and `--timeout`, and reports the class of a failure. */
  gateway?: boolean;
  instructions?: string;
}

export interface OAuthSettings {
  /** `client_credentials` needs no login and no browser. */
  grant?: "authorization_code" | "client_credentials";
  /** The only authorization server that may be sent the client's secret. */
  issuer?: string;
  clientId?: string;
  clientSecret?: string;
  /** A PEM key that signs client assertions, in place of a secret. */
  privateKey?: string;
  signingAlgorithm?: string;
  /** The HTTPS address of a client metadata document. */
  clientMetadataUrl?: string;
  /** Separated by spaces. */
  scope?: string;
  redirectUri?: string;
}

export type ToolMethod = "resources/list" | "resources/templates/list" | "resources/read" | "prompts/get";

export interface ToolEntry {
  /** People edit this by hand, and only `true` enables. */
  enabled?: unknown;
  example_terminal_command?: string;
  description?: string;
  parameters?: JsonObject;
  /** The fields of its structured result, in one line. */
  returns?: string;
  server: string;
  name: string;
  /** The request behind an entry for resources or a prompt. A tool has none. */
  method?: ToolMethod;
  annotations?: JsonObject;
  /** The server runs this tool only as a task. */
  task?: boolean;
  /** Present while a config file turns the tool off: the choice to go back to when it no longer does. */
  enabledBeforeConfigDenied?: boolean;
}

/** An enabled tool. */
export interface Tool extends Omit<ToolEntry, "enabled" | "enabledBeforeConfigDenied"> {
  alias: string;
}

import type { JsonObject } from "../../json/values.ts";
import type { ServerEntry, TransportKind } from "../../manifest/types.ts";
import type { Places } from "./places.ts";

/** From the strongest to the weakest. `local` is one person's section for one project. */
export const SCOPES = ["system", "local", "project", "user"] as const;
export type Scope = (typeof SCOPES)[number];

export type KeyPath = readonly string[];

/** How one client's files differ from a plain `mcp.json`. Field names need no row: every spelling is read everywhere. */
export interface Dialect {
  name: string;
  /** Each scope's files, the strongest first. */
  files(places: Places): Partial<Record<Scope, string[]>>;
  /** Recognises a file by its path, when it is named on the command line. */
  path?: RegExp;
  /** Keys and `type` values that give the dialect away when the path does not. */
  marks?: string[];
  toml?: true;
  /** Set for a file that also holds other settings. A file of servers alone may use any wrapper key, or none. */
  serversAt?: KeyPath[];
  /** `shell` adds a bare `$NAME` to the forms in braces, and `opencode` adds `{file:path}`. */
  variables?: "none" | "shell" | "opencode";
  tildeInArgs?: true;
  appendsPath?: true;
  untypedUrl?: TransportKind;
  ignoresType?: true;
  /** What an entry with both means. By default its type decides. */
  commandAndUrl?: "command" | "url" | "refuse";
  timeout?: { limits: "timeoutMs" | "connectTimeoutMs"; unitMs: number; ignoredBelow?: number; defaultKey?: string };
  /** A project's entry is laid over the user's key by key, instead of replacing it. */
  mergesScopes?: true;
  oauthHoldsTokens?: true;
  /** The file is a copy of another, and may be out of date. */
  isCopy?: true;
  /** Further files that hold switches but no servers. */
  switchFiles?(places: Places): Partial<Record<Scope, string[]>>;
  switches?: SwitchKeys;
}

/** Where a client turns servers and tools off, outside the server's own entry. */
export interface SwitchKeys {
  offList?: KeyPath;
  /** Reaches only the servers of project files. */
  projectOffList?: KeyPath;
  /** When present, servers that it does not name are off. */
  onList?: KeyPath;
  /** A map from lower-cased names to `{ enabled }`. */
  enablementMap?: KeyPath;
  /** A list of `mcp__server__tool` globs. */
  deniedRules?: KeyPath;
  /** A map from `server_tool` globs to booleans. */
  toolMap?: KeyPath;
}

export interface Source {
  file: string;
  scope: Scope;
  dialect: Dialect;
}

export interface Document extends Source {
  content: JsonObject;
}

/** One file's entry for one server, as written. */
export interface Layer {
  document: Document;
  raw: unknown;
}

/** Gives a file's text, or undefined when there is no such file. */
export type ReadFile = (path: string) => string | undefined;

export interface ToolFilter {
  allowTools?: string[];
  denyTools?: string[];
  /** `*` and `?` in the two lists are wildcards. */
  toolGlobs?: boolean;
}

/** Text that an entry takes from a file of its own, or from an input that is marked as a password. */
export interface KeptApart {
  name: string;
  value: string;
  isPassword: boolean;
}

export interface ConfiguredServer extends ToolFilter {
  name: string;
  /** The absolute path of the file that won. */
  file: string;
  dialect: string;
  enabled: boolean;
  entry: ServerEntry;
  /** Every file that the entry was merged from, the strongest first. */
  sources: Source[];
  /** For each variable that stands in for an editor's value, the reference as written, such as `${input:api-key}`. */
  editorValues: Record<string, string>;
  keptApart: KeptApart[];
}

export interface InvalidServer {
  name: string;
  file: string;
  /** Names the server, the file and the fix. */
  message: string;
}

export interface FoundConfig {
  servers: ConfiguredServer[];
  invalid: InvalidServer[];
  notes: string[];
  /** The files that were read and hold servers. */
  files: string[];
  /** The personal files that hold servers and were left out. */
  personalFiles: string[];
}

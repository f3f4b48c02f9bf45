import { namesCredential } from "./credentials.ts";
import { BUILT_IN_NAMES, expand, referencesIn } from "./template.ts";
import type { ServerEntry } from "./types.ts";
import { fromEnvironment, type Variables } from "./variables.ts";

/** These decide which programs and start-up files a server finds, so a pin fixes them. */
export const FIXED_BASELINE = [
  "PATH",
  "HOME",
  "SHELL",
  "XDG_CONFIG_HOME",
  "XDG_CONFIG_DIRS",
  "XDG_DATA_HOME",
  "XDG_DATA_DIRS",
  "XDG_CACHE_HOME",
  "XDG_STATE_HOME",
];

const PROXY_NAMES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

export const NETWORK_BASELINE = [
  ...PROXY_NAMES,
  ...PROXY_NAMES.map((name) => name.toLowerCase()),
  "NODE_USE_ENV_PROXY",
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "DENO_CERT",
];

const LOCALE_PARTS = ["ALL", "COLLATE", "CTYPE", "MESSAGES", "MONETARY", "NUMERIC", "TIME"];

const FREE_BASELINE = [
  ...["USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"],
  ...LOCALE_PARTS.map((part) => `LC_${part}`),
  ...NETWORK_BASELINE,
];

/** What a child process gets of the caller's environment. */
export function inheritedEnvironment(entry: ServerEntry, variables: Variables): Record<string, string> {
  const inherited: Record<string, string> = {};
  const inherit = (name: string, fixed: boolean): void => {
    const value = variables.pinned && fixed ? variables.get(name, true) : fromEnvironment(name);
    if (value !== undefined) inherited[name] = value;
  };
  for (const name of namedVariables(entry)) inherit(name, !namesCredential(name));
  for (const name of FIXED_BASELINE) inherit(name, true);
  for (const name of FREE_BASELINE) inherit(name, false);
  return inherited;
}

/** The variables that an entry names: by reference, as `$NAME` for a shell, or as `-e NAME` for a container. */
export function namedVariables({ command, args = [], env = {}, headersHelper = "" }: ServerEntry): string[] {
  const templates = [command ?? "", ...args, ...Object.values(env)];
  const referenced = templates.flatMap(referencesIn).map(({ name }) => name);
  const scripts = [headersHelper, ...args.map((arg) => expand(arg, () => " "))].filter((text) => text.includes("$"));
  const inShell = scripts.flatMap((text) => Array.from(text.matchAll(/\$\{?([A-Za-z_]\w*)/g), ([, name = ""]) => name));
  const forwarded = args.filter((arg, index) => ["-e", "--env"].includes(args[index - 1] ?? "") && /^\w+$/.test(arg));
  const names = [...referenced, ...inShell, ...forwarded];
  return names.filter((name) => !BUILT_IN_NAMES.includes(name) && !name.startsWith("TMCP_"));
}

/** A headers helper is the developer's own command, so it sees everything that a pin leaves free. */
export function helperEnvironment(entry: ServerEntry, variables: Variables): Record<string, string> {
  const allowed = Object.entries(process.env).filter(([name]) => !variables.pinned || namesCredential(name));
  const moved = helperSecrets(entry).map((name) => [name, variables.get(name, true)]);
  const set = [...allowed, ...moved].filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(set), ...inheritedEnvironment(entry, variables), PWD: variables.root };
}

/** The variables that stand for literal secrets which init took out of a headers helper. */
export function helperSecrets({ headersHelper }: ServerEntry): string[] {
  return headersHelper?.match(/\bTMCP_\w+/g) ?? [];
}

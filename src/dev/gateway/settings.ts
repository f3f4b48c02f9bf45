import { createPrivateKey, randomBytes, X509Certificate } from "node:crypto";
import type { ArgsDef, ParsedArgs } from "citty";
import type { Invocation } from "../../cli/command.ts";
import { numberFlag } from "../../cli/flags.ts";
import { Failure } from "../../failure.ts";
import { readTextFile } from "../../json/file.ts";
import { MAX_MESSAGE_BYTES, MAX_TIMER_MS, MIB } from "../../limits.ts";
import { type AccessRules, hostNameOf, isLoopback, TOKEN_VARIABLE } from "./access.ts";
import type { Limits } from "./in-flight.ts";

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = 8808;
const HIGHEST_PORT = 65_535;
const DEFAULT_MAX_CALLS = 256;
const DEFAULT_MAX_REQUEST_BYTES = 16 * MIB;
/** Less than the 30 s after which orchestrators commonly kill. */
const DEFAULT_DRAIN_SECONDS = 25;

export const HTTP_FLAGS = {
  port: { type: "string", valueHint: "N", description: `The port (default ${DEFAULT_PORT}; 0 picks a free one)` },
  host: { type: "string", valueHint: "address", description: `The address to listen on (default ${DEFAULT_HOST})` },
  "tls-cert": { type: "string", valueHint: "file", description: "Serve HTTPS with this PEM certificate chain" },
  "tls-key": { type: "string", valueHint: "file", description: "The certificate's PEM key" },
  "behind-proxy": { type: "boolean", description: "Allow plain HTTP off loopback, because a proxy provides TLS" },
  "allow-host": { type: "string", valueHint: "name", description: "A name that callers use for it (repeatable)" },
  "allow-origin": { type: "string", valueHint: "origin", description: "An Origin header to accept (repeatable)" },
} as const satisfies ArgsDef;

export const SERVING_FLAGS = {
  ...HTTP_FLAGS,
  stdio: { type: "boolean", description: "Speak MCP on stdin and stdout in place of HTTP" },
  "max-calls": { type: "string", valueHint: "N", description: `Requests at once (default ${DEFAULT_MAX_CALLS})` },
  "max-request-bytes": {
    type: "string",
    valueHint: "N",
    description: `The largest request (default ${DEFAULT_MAX_REQUEST_BYTES / MIB} MiB)`,
  },
  drain: {
    type: "string",
    valueHint: "seconds",
    description: `How long calls may go on after SIGTERM (default ${DEFAULT_DRAIN_SECONDS})`,
  },
  "audit-arguments": { type: "boolean", description: "Put each call's arguments in its audit line" },
} as const satisfies ArgsDef;

type Flags = ParsedArgs<typeof SERVING_FLAGS>;

export interface HttpSettings {
  host: string;
  port: number;
  tls: { cert: string; key: string } | undefined;
  access: AccessRules;
  /** The token was made for this run, so it must be shown. */
  isTokenNew: boolean;
}

export interface Settings {
  /** None for stdio. */
  http: HttpSettings | undefined;
  limits: Limits;
  drainMs: number;
  auditsArguments: boolean;
}

export function settingsOf(flags: Flags, repeated: Invocation["repeated"]): Settings {
  const maxRequestBytes = numberFlag("--max-request-bytes", flags["max-request-bytes"], 1) ?? DEFAULT_MAX_REQUEST_BYTES;
  const drainSeconds = numberFlag("--drain", flags.drain, 0, false) ?? DEFAULT_DRAIN_SECONDS;
  return {
    http: flags.stdio ? undefined : httpSettingsOf(flags, repeated),
    limits: {
      maxCalls: numberFlag("--max-calls", flags["max-calls"], 1) ?? DEFAULT_MAX_CALLS,
      maxRequestBytes: Math.min(maxRequestBytes, MAX_MESSAGE_BYTES),
    },
    drainMs: Math.min(drainSeconds * 1000, MAX_TIMER_MS / 2),
    auditsArguments: flags["audit-arguments"] === true,
  };
}

function httpSettingsOf(flags: Flags, repeated: Invocation["repeated"]): HttpSettings {
  const host = (flags.host || DEFAULT_HOST).replace(/^\[(.*)\]$/, "$1").toLowerCase();
  const port = numberFlag("--port", flags.port, 0) ?? DEFAULT_PORT;
  if (port > HIGHEST_PORT) throw new Failure("usage", `--port takes a number up to ${HIGHEST_PORT}.`);
  const tls = tlsOf(flags["tls-cert"], flags["tls-key"]);
  if (!isLoopback(host) && !tls && !flags["behind-proxy"]) {
    throw new Failure(
      "usage",
      `On ${host} the token would cross the network in the clear. Give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS.`,
    );
  }
  const given = process.env[TOKEN_VARIABLE]?.trim();
  if (given && !/^[ -~]+$/.test(given)) {
    throw new Failure("setup", `${TOKEN_VARIABLE} holds a character that a header cannot carry. Correct it.`);
  }
  const access = {
    token: given || randomBytes(32).toString("base64url"),
    hosts: [host, ...repeated("allow-host").map(allowedHost)],
    origins: repeated("allow-origin").map(allowedOrigin),
  };
  return { host, port, tls, access, isTokenNew: !given };
}

function tlsOf(certPath: string | undefined, keyPath: string | undefined): HttpSettings["tls"] {
  if (certPath === undefined && keyPath === undefined) return undefined;
  if (!certPath || !keyPath) throw new Failure("usage", "--tls-cert and --tls-key go together.");
  const [cert, key] = [readPem(certPath), readPem(keyPath)];
  if (isPair(cert, key)) return { cert, key };
  throw new Failure("setup", "--tls-cert and --tls-key are not a PEM certificate and its unencrypted key.");
}

/** Deno would listen with any two files, and fail each handshake. */
function isPair(cert: string, key: string): boolean {
  try {
    return new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

function readPem(path: string): string {
  const text = readTextFile(path);
  if (text === undefined) throw new Failure("setup", `${path} does not exist.`);
  return text;
}

function allowedHost(text: string): string {
  const name = hostNameOf(text);
  if (name !== undefined) return name;
  throw new Failure("usage", `--allow-host takes a name such as tools.example.com, not "${text}".`);
}

function allowedOrigin(text: string): string {
  if (/^[a-z][\w+.-]*:\/\/[^/\s*]+\/?$/i.test(text)) return text.toLowerCase().replace(/\/$/, "");
  throw new Failure("usage", `--allow-origin takes an origin such as https://app.example.com, not "${text}".`);
}

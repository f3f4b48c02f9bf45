import { runtime } from "#runtime";
import { CONNECT_TIMEOUT_MS } from "../limits.ts";
import { ignore } from "../streams/waiting.ts";

/** For the SDK's requests to an authorization server, which get none of the MCP server's headers. */
export function authFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  return runtime.fetch(url, { ...init, signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
}

/** The SDK would otherwise write to the console, past the line budget. */
export const SILENT_LOGGER = { debug: ignore, warn: ignore };

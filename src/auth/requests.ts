import { Buffer } from "node:buffer";
import { OAuthError } from "@modelcontextprotocol/client";
import { runtime } from "#runtime";
import { fetchError } from "../client/remote/replies.ts";
import { messageOf } from "../failure.ts";
import { CONNECT_TIMEOUT_MS } from "../limits.ts";
import { excerpt } from "../output/printable.ts";
import { ignore } from "../streams/waiting.ts";

const REASON_BYTES = 400;

/** A TypeError, because the SDK takes any other error in discovery to mean that there is no metadata. */
export class NoResponse extends TypeError {}

/** For the SDK's requests to an authorization server, which get none of the MCP server's headers. */
export function authFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  return runtime.fetch(url, { ...init, signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).catch((error: unknown) => {
    throw new NoResponse(fetchError(error, new URL(url).origin).detail);
  });
}

/** The SDK's message may hold a whole error page. */
export function reasonOf(error: unknown): string {
  const code = error instanceof OAuthError && error.code !== error.message ? `${error.code}: ` : "";
  return excerpt(Buffer.from(code + messageOf(error)), REASON_BYTES);
}

/** The SDK would otherwise write to the console, past the line budget. */
export const SILENT_LOGGER = { debug: ignore, warn: ignore };

import { join } from "node:path";
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { runtime } from "#runtime";
import { readTextFile } from "../json/file.ts";
import { isObject, parseOrUndefined } from "../json/values.ts";
import type { Redactor } from "../manifest/redact.ts";

/** One server's login. Its tokens go to `url` alone, and its refresh token and client secret to `issuer` alone. */
export interface Login {
  version: 1;
  url: string;
  issuer: string;
  /** The resource indicator that the tokens were issued for. */
  resource: string | undefined;
  metadata: AuthorizationServerMetadata | undefined;
  client: OAuthClientInformationMixed;
  /** The next login uses it again, since the client may be registered for no other. */
  redirectUri: string;
  tokens: OAuthTokens;
  /** Milliseconds since 1970. */
  expiresAt: number | undefined;
}

export function loginPath(url: string): string {
  const state = process.env.XDG_STATE_HOME || join(process.env.HOME ?? "/", ".local/state");
  return join(state, "tmcp/logins", `${runtime.sha256(new URL(url).href)}.json`);
}

/** A file that cannot be used counts as no login, since logging in again is the cure for both. */
export function readLogin(url: string): Login | undefined {
  try {
    const login = parseOrUndefined(readTextFile(loginPath(url)) ?? "null");
    return isObject(login) && isObject(login.tokens) && login.url === new URL(url).href
      ? (login as unknown as Login)
      : undefined;
  } catch {
    return undefined;
  }
}

/** Some servers say 0 for a token that does not expire. */
export function expiryOf({ expires_in: seconds }: OAuthTokens): number | undefined {
  return seconds ? Date.now() + seconds * 1000 : undefined;
}

/** A server may repeat any of these in an error. */
export function concealLogin({ conceal }: Redactor, { client, tokens }: Partial<Login>): void {
  conceal({ name: "client secret", value: client?.client_secret ?? "" });
  conceal({ name: "access token", value: tokens?.access_token ?? "" });
  conceal({ name: "refresh token", value: tokens?.refresh_token ?? "" });
}

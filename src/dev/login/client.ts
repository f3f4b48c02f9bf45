import { isStrictScopeSuperset, type OAuthClientInformationMixed } from "@modelcontextprotocol/client";
import { logoutCommand } from "../../auth/refusal.ts";
import type { Login } from "../../auth/store.ts";
import { Failure } from "../../failure.ts";
import type { OAuthSettings } from "../../manifest/types.ts";

export function isSameIssuer(one: string, other: string): boolean {
  return one.replace(/\/$/, "") === other.replace(/\/$/, "");
}

/** The MCP server names its authorization server, and must not be able to send a client's secret to another. */
export function checkIssuer(name: string, issuer: string, settings: OAuthSettings, stored: Login | undefined): void {
  const moved = (expected: string, advice: string): Failure =>
    new Failure(
      "auth",
      `"${name}" names the authorization server ${issuer}, not ${expected}. If that is right, ${advice}.`,
    );
  if (settings.issuer !== undefined) {
    if (!isSameIssuer(settings.issuer, issuer)) throw moved(settings.issuer, "change oauth.issuer or --issuer");
  } else if (stored && stored.client.client_id === settings.clientId && !isSameIssuer(stored.issuer, issuer)) {
    throw moved(stored.issuer, `register a client there, or run ${logoutCommand(name)} to use the same one`);
  }
}

/** The client to log in as, or undefined to have the SDK use a metadata document or register one. */
export function knownClient(
  { clientId, clientSecret, clientMetadataUrl }: OAuthSettings,
  sameIssuer: Login | undefined,
  request: { redirectUri: string; scope: string | undefined },
): OAuthClientInformationMixed | undefined {
  if (clientId) return { client_id: clientId, client_secret: clientSecret };
  const client = sameIssuer?.client;
  if (!client || clientMetadataUrl) return undefined;
  if (!("redirect_uris" in client)) return client;
  // A dynamic registration holds only for what it was made for.
  const hasExpired = client.client_secret_expires_at && client.client_secret_expires_at * 1000 <= Date.now();
  const lacksScope = client.scope && isStrictScopeSuperset(request.scope, client.scope);
  return hasExpired || lacksScope || !client.redirect_uris.includes(request.redirectUri) ? undefined : client;
}

import {
  auth,
  ClientCredentialsProvider,
  extractWWWAuthenticateParams,
  type OAuthTokens,
  PrivateKeyJwtProvider,
} from "@modelcontextprotocol/client";
import { Failure } from "../failure.ts";
import type { RemoteServer } from "../manifest/resolve.ts";
import type { OAuthSettings } from "../manifest/types.ts";
import type { Access } from "./bearer.ts";
import { authFetch, NoResponse, reasonOf, SILENT_LOGGER } from "./requests.ts";
import { expiryOf } from "./store.ts";

/** Gets a token with the client's own credentials. It stays in memory, so a sandbox needs no write. */
export async function requestAccess(
  { name, endpoint }: RemoteServer,
  { clientId, clientSecret, privateKey, signingAlgorithm = "ES256", scope, issuer }: OAuthSettings,
  challenge: Response | undefined,
): Promise<Access> {
  if (!clientId || !(clientSecret || privateKey)) {
    throw new Failure(
      "setup",
      `The client_credentials grant of "${name}" needs clientId, and clientSecret or privateKey.`,
    );
  }
  const common = { clientId, scope, expectedIssuer: issuer, logger: SILENT_LOGGER };
  const provider = privateKey
    ? new PrivateKeyJwtProvider({ ...common, privateKey, algorithm: signingAlgorithm })
    : new ClientCredentialsProvider({ ...common, clientSecret: clientSecret ?? "" });
  const asked = challenge && extractWWWAuthenticateParams(challenge);
  try {
    const { resourceMetadataUrl } = asked ?? {};
    await auth(provider, {
      serverUrl: endpoint.url,
      resourceMetadataUrl,
      scope: scope ?? asked?.scope,
      fetchFn: authFetch,
    });
  } catch (error) {
    const detail = reasonOf(error);
    if (error instanceof NoResponse) {
      throw new Failure("unreachable", `The authorization server of "${name}" could not be reached.`, { detail });
    }
    throw new Failure("auth", `The client credentials for "${name}" got no token. Check their values.`, { detail });
  }
  const tokens = provider.tokens() as OAuthTokens;
  return { token: tokens.access_token, expiresAt: expiryOf(tokens) };
}

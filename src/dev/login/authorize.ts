import {
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  OAuthError,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import type { Challenge } from "../../auth/refusal.ts";
import { authFetch } from "../../auth/requests.ts";
import { concealLogin, expiryOf, type Login, readLogin } from "../../auth/store.ts";
import type { RemoteServer } from "../../manifest/resolve.ts";
import type { OAuthSettings } from "../../manifest/types.ts";
import { checkIssuer, isSameIssuer, knownClient } from "./client.ts";
import { askConsent, type Prompting } from "./consent.ts";
import { loginFailure } from "./explain.ts";
import { listenForRedirect, type RedirectListener } from "./listener.ts";
import { type Attempt, providerFor } from "./provider.ts";

export interface LoginRequest extends Prompting {
  settings: OAuthSettings;
  challenge: Challenge;
  extraScopes: string[];
}

/** Runs the authorization code flow, and gives the login to store. */
export async function authorize(server: RemoteServer, request: LoginRequest): Promise<Login> {
  const { settings, challenge } = request;
  const { url } = server.endpoint;
  let attempt: Attempt | undefined;
  let listener: RedirectListener | undefined;
  try {
    const found = await discoverOAuthServerInfo(url, { ...challenge, fetchFn: authFetch });
    const metadata = found.authorizationServerMetadata;
    const issuer = metadata?.issuer ?? found.authorizationServerUrl;
    request.terminal.debug(server.redact(`${server.name}: the authorization server is ${issuer}`));
    const stored = readLogin(url);
    checkIssuer(server.name, issuer, settings, stored);
    const earlier = stored && isSameIssuer(stored.issuer, issuer) ? stored : undefined;
    const basicScope = settings.scope ?? challenge.scope ?? found.resourceMetadata?.scopes_supported?.join(" ");
    const scope = computeScopeUnion(basicScope, earlier?.tokens.scope, ...request.extraScopes);

    const state = crypto.randomUUID();
    listener = await listenForRedirect(state, { required: settings.redirectUri, earlier: earlier?.redirectUri });
    const redirectUri = listener.uri;
    attempt = {
      discovery: { ...found, resourceMetadataUrl: challenge.resourceMetadataUrl?.href },
      redirectUri,
      state,
      clientMetadataUrl: settings.clientMetadataUrl,
      client: knownClient(settings, earlier, { redirectUri, scope }),
    };
    concealLogin(server, attempt);
    const provider = providerFor(attempt, server);
    const options = { serverUrl: url, scope, fetchFn: authFetch };
    await auth(provider, options);
    const page = attempt.authorizationUrl as URL;
    const { code, iss } = grantIn(await askConsent(page, state, listener, request), attempt);
    server.conceal({ name: "authorization code", value: code });
    await auth(provider, { ...options, authorizationCode: code, iss });

    const { client, resource, tokens: issued } = attempt as Required<Attempt>;
    // A token response names its scope only if that differs from the request's.
    const tokens = { ...issued, scope: issued.scope ?? page.searchParams.get("scope") ?? undefined };
    const expiresAt = expiryOf(tokens);
    return { version: 1, url: new URL(url).href, issuer, resource, metadata, client, redirectUri, tokens, expiresAt };
  } catch (error) {
    throw loginFailure(server, error, attempt);
  } finally {
    listener?.close();
  }
}

/** The issuer is checked first, since even the error text of another one must not be shown. */
function grantIn(redirect: URLSearchParams, { discovery }: Attempt): { code: string; iss: string | undefined } {
  const metadata = discovery.authorizationServerMetadata;
  const iss = redirect.get("iss") ?? undefined;
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: metadata?.issuer,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  });
  const code = redirect.get("code");
  if (code) return { code, iss };
  const error = redirect.get("error") ?? "the redirect has no code";
  throw new OAuthError(error, redirect.get("error_description") ?? error);
}

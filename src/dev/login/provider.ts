import type {
  OAuthClientInformationMixed,
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { SILENT_LOGGER } from "../../auth/requests.ts";
import { concealLogin } from "../../auth/store.ts";
import type { Redactor } from "../../manifest/redact.ts";
import { ignore } from "../../streams/waiting.ts";

/** In order of preference: a program on the user's machine is a public client. */
const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"];

/** One login in progress. The SDK fills in the optional parts. */
export interface Attempt {
  discovery: OAuthDiscoveryState;
  redirectUri: string;
  state: string;
  clientMetadataUrl: string | undefined;
  client?: OAuthClientInformationMixed;
  resource?: string;
  authorizationUrl?: URL;
  tokens?: OAuthTokens;
}

/** What the SDK's `auth()` works through. It keeps everything in `attempt`, so a failed login changes no file. */
export function providerFor(attempt: Attempt, redactor: Redactor): OAuthClientProvider {
  let verifier = "";
  const save = (learned: Partial<Attempt>): void => concealLogin(redactor, Object.assign(attempt, learned));
  return {
    sdkLogger: SILENT_LOGGER,
    redirectUrl: attempt.redirectUri,
    clientMetadataUrl: attempt.clientMetadataUrl,
    clientMetadata: registrationFor(attempt),
    state: () => attempt.state,
    discoveryState: () => attempt.discovery,
    clientInformation: () => attempt.client,
    saveClientInformation: (client) => save({ client }),
    saveResourceUrl: (resource) => save({ resource }),
    redirectToAuthorization: (authorizationUrl) => save({ authorizationUrl }),
    // Given the stored tokens, the SDK would refresh them and ask the user nothing.
    tokens: ignore,
    saveTokens: (tokens) => save({ tokens }),
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
      redactor.conceal({ name: "code verifier", value });
    },
  };
}

function registrationFor({ redirectUri, discovery }: Attempt): OAuthClientMetadata {
  const supported = discovery.authorizationServerMetadata?.token_endpoint_auth_methods_supported ?? AUTH_METHODS;
  return {
    client_name: "tmcp",
    redirect_uris: [redirectUri],
    response_types: ["code"],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: AUTH_METHODS.find((method) => supported.includes(method)),
  };
}

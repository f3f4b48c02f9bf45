import type { ArgsDef, ParsedArgs } from "citty";
import { Failure } from "../../failure.ts";
import type { RemoteServer } from "../../manifest/resolve.ts";
import type { OAuthSettings } from "../../manifest/types.ts";
import { workspaceVariables } from "../../manifest/variables.ts";

export const CLIENT_FLAGS = {
  "client-id": { type: "string", valueHint: "id", description: "A client that you have registered" },
  "client-secret-env": { type: "string", valueHint: "name", description: "The variable that holds its secret" },
  "client-metadata-url": { type: "string", valueHint: "url", description: "The address of a client metadata document" },
  "redirect-uri": {
    type: "string",
    valueHint: "url",
    description: "The redirect URI that the client is registered for",
  },
  issuer: { type: "string", valueHint: "url", description: "Log in at this authorization server or not at all" },
} as const satisfies ArgsDef;

type ClientFlags = Pick<ParsedArgs<typeof CLIENT_FLAGS>, keyof typeof CLIENT_FLAGS>;

/** The server's `oauth` settings under the flags. Throws if a call would not use the login. */
export function loginSettings(server: RemoteServer, flags: ClientFlags): OAuthSettings {
  const oauth = browserSettings(server);
  // A client named by a flag must not be given the secret of the config's client.
  const configured = (flags["client-id"] ?? flags["client-metadata-url"]) ? {} : oauth;
  const settings: OAuthSettings = {
    clientId: flags["client-id"] ?? configured.clientId,
    clientSecret: secretIn(flags["client-secret-env"], server) ?? configured.clientSecret,
    clientMetadataUrl: flags["client-metadata-url"] ?? configured.clientMetadataUrl,
    redirectUri: flags["redirect-uri"] ?? oauth.redirectUri,
    issuer: flags.issuer ?? oauth.issuer,
    scope: oauth.scope,
  };
  if (settings.clientSecret && !settings.clientId) {
    throw new Failure("usage", "A client secret needs its client. Add --client-id, or oauth.clientId in the config.");
  }
  if (settings.redirectUri !== undefined && !URL.canParse(settings.redirectUri)) {
    throw new Failure("usage", "The redirect URI is not a URL. Write it like http://127.0.0.1:8976/callback.");
  }
  return settings;
}

function browserSettings({ name, endpoint: { oauth, headers, url } }: RemoteServer): OAuthSettings {
  const unused = (reason: string): Failure => new Failure("setup", `"${name}" would not use a login: ${reason}.`);
  const remove = "Remove that from the config and run tmcp-dev init";
  if (oauth === false) throw unused(`its oauth setting is false. ${remove}`);
  if (oauth.grant === "client_credentials") throw unused("it has client credentials, so each call gets its own token");
  if (Object.keys(headers).some((header) => header.toLowerCase() === "authorization")) {
    throw unused(`it has an Authorization header. ${remove}`);
  }
  if (new URL(url).username) throw unused(`its URL has a user name. ${remove}`);
  return oauth;
}

function secretIn(variable: string | undefined, { root }: RemoteServer): string | undefined {
  if (variable === undefined) return undefined;
  const secret = workspaceVariables(root).get(variable, false);
  // The name is not repeated, in case the secret itself was given in its place.
  if (!secret)
    throw new Failure("setup", "The variable that --client-secret-env names is not set. Set it and try again.");
  return secret;
}

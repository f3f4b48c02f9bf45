import { isObject, type JsonObject, own } from "../../json/values.ts";
import { referencesIn } from "../../manifest/template.ts";
import type { OAuthSettings, ServerEntry, TransportKind } from "../../manifest/types.ts";
import { booleanField, EntryError, firstKey, listField, mapField, textField, withoutUnset } from "./fields.ts";
import { type Reading, toTemplate, variableReference } from "./variables.ts";

export const URL_KEYS = ["httpUrl", "serverUrl", "url"];

const OAUTH_SPELLINGS = {
  issuer: ["issuer"],
  clientId: ["clientId", "client_id", "CLIENT_ID"],
  clientSecret: ["clientSecret", "client_secret", "CLIENT_SECRET"],
  privateKey: ["privateKey"],
  signingAlgorithm: ["signingAlgorithm"],
  clientMetadataUrl: ["clientMetadataUrl"],
  redirectUri: ["redirectUri", "redirect_uri"],
};

/** tmcp learns these from the server, or has no equivalent. */
const UNUSED_AUTH_KEYS = [
  ...["authServerMetadataUrl", "authorizationUrl", "tokenUrl", "registrationUrl", "oauth_resource"],
  ...["audiences", "tokenParamName", "authProviderType", "targetAudience", "targetServiceAccount"],
];

/** The fields of a server that tmcp reaches by URL. */
export function remoteServer(fields: JsonObject, transport: TransportKind | undefined, reading: Reading): ServerEntry {
  const url = toTemplate(urlOf(fields) ?? "", reading);
  if (!/^https?:\/\//i.test(url) && referencesIn(url)[0]?.offset !== 0) {
    throw new EntryError("its URL does not start with http:// or https://. Give the server's HTTP address.");
  }
  return {
    transport: own(fields, "httpUrl") ? "http" : transport,
    url,
    headers: headers(fields, reading),
    headersHelper: textField(fields, "headersHelper") || undefined,
    oauth: reading.document.dialect.oauthHoldsTokens ? undefined : oauth(fields, reading),
  };
}

export function urlOf(fields: JsonObject): string | undefined {
  return URL_KEYS.map((key) => textField(fields, key)?.trim()).find(Boolean);
}

function headers(fields: JsonObject, reading: Reading): Record<string, string> | undefined {
  if (own(fields, "bearer_token") != null) {
    throw new EntryError(`"bearer_token" is not supported. Name a variable in "bearer_token_env_var" instead.`);
  }
  const byLowerName = new Map<string, [string, string]>();
  const set = (name: string, template: string) => byLowerName.set(name.toLowerCase(), [name, template]);

  for (const [name, value] of mapField(fields, "http_headers", "headers")) {
    if (value !== null) set(name, toTemplate(value, reading));
  }
  for (const [name, variable] of mapField(fields, "env_http_headers")) {
    if (variable === null) continue;
    const fixed = byLowerName.get(name.toLowerCase())?.[1];
    set(name, variableReference(variable, fixed === undefined || fixed.includes("}") ? "?" : `:-${fixed}`));
  }
  const bearer = textField(fields, "bearer_token_env_var");
  if (bearer) set("Authorization", `Bearer ${variableReference(bearer)}`);
  return byLowerName.size === 0 ? undefined : Object.fromEntries(byLowerName.values());
}

function oauth(fields: JsonObject, reading: Reading): OAuthSettings | false | undefined {
  const written = own(fields, "oauth") ?? own(fields, "auth");
  const block = isObject(written) ? written : {};
  if (written === false || booleanField(block, "enabled") === false) return false;

  const unused = UNUSED_AUTH_KEYS.filter((key) => firstKey(block, [key]) ?? firstKey(fields, [key]));
  if (unused.length > 0) reading.remarks.push(`sets ${unused.join(", ")}, which tmcp does not use.`);

  const settings: OAuthSettings = { grant: grant(block) };
  const template = (text: string | undefined) => (text ? toTemplate(text, reading) : undefined);
  for (const [name, spellings] of Object.entries(OAUTH_SPELLINGS)) {
    settings[name as keyof typeof OAUTH_SPELLINGS] = template(textField(block, ...spellings));
  }
  const port = textField(block, "callbackPort", "callback_port");
  settings.redirectUri ??= template(port && `http://localhost:${port}/callback`);
  settings.scope = template(scope(block) ?? scope(fields, ["scopes"]));
  const set = withoutUnset(settings);
  return Object.keys(set).length === 0 ? undefined : set;
}

function grant(block: JsonObject): OAuthSettings["grant"] {
  const name = textField(block, "grant");
  if (name === undefined || name === "authorization_code" || name === "client_credentials") return name;
  throw new EntryError(`its OAuth "grant" is unknown. Use "authorization_code" or "client_credentials".`);
}

function scope(block: JsonObject, keys = ["scope", "scopes"]): string | undefined {
  const key = firstKey(block, keys);
  if (key === undefined) return undefined;
  return Array.isArray(block[key]) ? listField(block, key)?.join(" ") : textField(block, key);
}

import { assertSecureTokenEndpoint, selectClientAuthMethod } from "@modelcontextprotocol/client";
import { authFetch } from "../../auth/requests.ts";
import type { Login } from "../../auth/store.ts";
import { isObject } from "../../json/values.ts";
import { ignore, within } from "../../streams/waiting.ts";

const REVOKE_MS = 5000;

type Revocation = "revoked" | "failed" | "unsupported";

/** Asks the issuer to revoke a login's tokens (RFC 7009). Never rejects. */
export async function revoke(login: Login): Promise<Revocation> {
  return (await within(REVOKE_MS, revokeTokens(login).catch(ignore))) ?? "failed";
}

async function revokeTokens(login: Login): Promise<Revocation> {
  const endpoint = await revocationEndpoint(login);
  if (typeof endpoint !== "string") return "unsupported";
  const url = assertSecureTokenEndpoint(endpoint);
  const kinds = (["refresh_token", "access_token"] as const).filter((kind) => login.tokens[kind]);
  // Only the first has to succeed: a server need not revoke an access token that a refresh token replaces.
  const [first] = await Promise.all(kinds.map((kind) => authFetch(url, requestFor(login, kind)).catch(ignore)));
  return first?.ok ? "revoked" : "failed";
}

/** The SDK drops this field from OpenID metadata, so that is read again. */
async function revocationEndpoint({ issuer, metadata }: Login): Promise<unknown> {
  if (metadata && "revocation_endpoint" in metadata) return metadata.revocation_endpoint;
  if (!metadata || !("subject_types_supported" in metadata)) return undefined;
  const address = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const document: unknown = await (await authFetch(address, { redirect: "manual" })).json();
  return isObject(document) ? document.revocation_endpoint : undefined;
}

function requestFor({ client, metadata, tokens }: Login, kind: "refresh_token" | "access_token"): RequestInit {
  const { client_id: id, client_secret: secret = "" } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  const body = new URLSearchParams({ token: tokens[kind] ?? "", token_type_hint: kind });
  const headers = new Headers();
  if (method === "client_secret_basic") headers.set("authorization", `Basic ${btoa(`${id}:${secret}`)}`);
  else body.set("client_id", id);
  if (method === "client_secret_post") body.set("client_secret", secret);
  return { method: "POST", headers, body, redirect: "manual" };
}

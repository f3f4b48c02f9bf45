import { assertSecureTokenEndpoint, selectClientAuthMethod } from "@modelcontextprotocol/client";
import { authFetch } from "../../auth/requests.ts";
import type { Login } from "../../auth/store.ts";
import { own } from "../../json/values.ts";
import { ignore, within } from "../../streams/waiting.ts";

const REVOKE_MS = 5000;

/** Asks the issuer to revoke a login's tokens (RFC 7009). Never rejects. */
export async function revoke(login: Login): Promise<"revoked" | "failed" | "unsupported"> {
  const endpoint = own<unknown>(login.metadata ?? {}, "revocation_endpoint");
  if (typeof endpoint !== "string") return "unsupported";
  const revokeAll = async (): Promise<boolean> => {
    const url = assertSecureTokenEndpoint(endpoint);
    const { refresh_token: refreshToken, access_token: accessToken } = login.tokens;
    const revokeOne = async (token: string, hint: string): Promise<boolean> =>
      (await authFetch(url, revocation(login, token, hint))).ok;
    if (!refreshToken) return revokeOne(accessToken, "access_token");
    // A server need not be able to revoke an access token, which soon expires anyway.
    const [revoked] = await Promise.all([
      revokeOne(refreshToken, "refresh_token"),
      revokeOne(accessToken, "access_token").catch(ignore),
    ]);
    return revoked;
  };
  return (await within(REVOKE_MS, revokeAll().catch(ignore))) ? "revoked" : "failed";
}

function revocation({ client, metadata }: Login, token: string, hint: string): RequestInit {
  const { client_id: id, client_secret: secret = "" } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  const body = new URLSearchParams({ token, token_type_hint: hint });
  const headers = new Headers();
  if (method === "client_secret_basic") headers.set("authorization", `Basic ${btoa(`${id}:${secret}`)}`);
  else body.set("client_id", id);
  if (method === "client_secret_post") body.set("client_secret", secret);
  return { method: "POST", headers, body, redirect: "manual" };
}

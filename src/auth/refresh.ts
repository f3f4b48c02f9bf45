import { OAuthError, refreshAuthorization } from "@modelcontextprotocol/client";
import { codeOrMessage, Failure } from "../failure.ts";
import type { RemoteServer } from "../manifest/resolve.ts";
import type { Access } from "./bearer.ts";
import { loginCommand, logoutCommand } from "./refusal.ts";
import { authFetch, reasonOf } from "./requests.ts";
import { concealLogin, expiryOf, type Login, readLogin } from "./store.ts";
import { updateLogin } from "./update.ts";

/** A newer access token than `stale`: one that another process has stored, or else one from a refresh. */
export async function refreshLogin(server: RemoteServer, stale: string | undefined): Promise<Access | undefined> {
  const { url } = server.endpoint;
  const isUsable = (login: Login): boolean =>
    login.tokens.access_token !== stale && (login.expiresAt === undefined || login.expiresAt > Date.now());
  let login = readLogin(url);
  if (login && !isUsable(login)) {
    if (!login.tokens.refresh_token) return undefined;
    await updateLogin(url, async () => {
      login = readLogin(url);
      if (!login || isUsable(login)) return undefined;
      login = await refreshed(server, login);
      return login;
    }).catch((error: unknown) => {
      if (error instanceof Failure) throw error;
      const problem = `a new one could not be stored here (${codeOrMessage(error)}), so none was requested`;
      const advice = `Make one call outside the sandbox, or run ${loginCommand(server.name)}`;
      throw new Failure("auth", `The token for "${server.name}" has expired, and ${problem}. ${advice}.`);
    });
  }
  return login && { token: login.tokens.access_token, expiresAt: login.expiresAt };
}

async function refreshed(server: RemoteServer, login: Login): Promise<Login> {
  const { issuer, metadata, client, resource } = login;
  const refreshToken = login.tokens.refresh_token ?? "";
  concealLogin(server, login);
  try {
    const options = { metadata, clientInformation: client, refreshToken, resource, fetchFn: authFetch };
    const tokens = await refreshAuthorization(issuer, options);
    return { ...login, tokens: { scope: login.tokens.scope, ...tokens }, expiresAt: expiryOf(tokens) };
  } catch (error) {
    if (error instanceof OAuthError && error.code !== "server_error" && error.code !== "temporarily_unavailable") {
      // A login would use the stored client again, so one that the server has forgotten must go first.
      const first = error.code === "invalid_client" ? `${logoutCommand(server.name)}, then ` : "";
      const advice = `Run ${first}${loginCommand(server.name)}`;
      throw new Failure("auth", `The login to "${server.name}" is no longer valid (${error.code}). ${advice}.`);
    }
    const message = `The token for "${server.name}" could not be refreshed at ${issuer}. Try again.`;
    throw new Failure("unreachable", message, { detail: reasonOf(error) });
  }
}

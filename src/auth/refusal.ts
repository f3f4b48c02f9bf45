import { extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { quote } from "shlex";
import { readExcerpt } from "../client/remote/replies.ts";
import { Failure } from "../failure.ts";
import { namesCredential } from "../manifest/credentials.ts";
import type { RemoteServer } from "../manifest/resolve.ts";
import { excerpt } from "../output/printable.ts";

export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
}

/** A 401 or 403. It carries what the server asked for, which is where a login starts. */
export class Refusal extends Failure {
  challenge: Challenge = {};
}

export function loginCommand(server: string, scope?: string): string {
  return `tmcp-dev login ${quote(server)}${scope ? ` --scope ${quote(scope)}` : ""}`;
}

export function logoutCommand(server: string): string {
  return `tmcp-dev logout ${quote(server)}`;
}

export async function refusal(
  { name, endpoint: { oauth, helper } }: RemoteServer,
  response: Response,
  { hadToken, ownHeaders }: { hadToken: boolean; ownHeaders: string[] },
): Promise<Refusal> {
  const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
  const credentialHeaders = ownHeaders.filter(namesCredential);
  let advice = `Run ${loginCommand(name, error === "insufficient_scope" ? scope : undefined)}`;
  if (helper) advice = "Check its headersHelper";
  else if (credentialHeaders.length > 0 && !hadToken) advice = `Check the value of its ${credentialHeaders[0]} header`;
  else if (oauth === false) advice = "Give it credentials in the config";
  else if (oauth.grant === "client_credentials") advice = "Check the client's credentials and scopes";
  else if (response.status === 403 && !error && !hadToken) advice += ", unless a proxy or firewall is what refuses";
  const hadCredentials = hadToken || helper !== undefined || credentialHeaders.length > 0;
  const problem = hadCredentials ? "refused the credentials" : "needs authentication";
  const said = excerpt(await readExcerpt(response), 300);
  const failure = new Refusal("auth", `The server "${name}" ${problem} (HTTP ${response.status}). ${advice}.`, {
    detail: said && !said.startsWith("<") ? `It said: ${said}` : undefined,
  });
  failure.challenge = { resourceMetadataUrl, scope };
  return failure;
}

import { IssuerMismatchError, OAuthError, RegistrationRejectedError } from "@modelcontextprotocol/client";
import { logoutCommand } from "../../auth/refusal.ts";
import { NoResponse, reasonOf } from "../../auth/requests.ts";
import { Failure } from "../../failure.ts";
import type { RemoteServer } from "../../manifest/resolve.ts";
import type { Attempt } from "./provider.ts";

/** The Failure for a login that gave no token, with no secret in it. */
export function loginFailure({ name, redact }: RemoteServer, error: unknown, attempt: Attempt | undefined): Failure {
  if (error instanceof Failure) return new Failure(error.code, redact(error.message));
  const code = error instanceof NoResponse ? "unreachable" : "auth";
  const message = `The login to "${name}" failed: ${diagnosis(name, error, attempt)}.`;
  return new Failure(code, message, { detail: redact(reasonOf(error)) });
}

function diagnosis(name: string, error: unknown, attempt: Attempt | undefined): string {
  if (error instanceof NoResponse) return "its authorization server could not be reached";
  if (error instanceof IssuerMismatchError) {
    return "an answer did not come from the expected issuer, so it was not used. Tell the server's operator";
  }
  const metadata = attempt?.discovery.authorizationServerMetadata;
  if (error instanceof RegistrationRejectedError && !metadata) {
    return "it publishes no OAuth metadata. If it takes an API key, put that in its headers";
  }
  if (error instanceof RegistrationRejectedError || (metadata && !metadata.registration_endpoint && !attempt?.client)) {
    const document = metadata?.client_id_metadata_document_supported ? ", or use --client-metadata-url" : "";
    return `tmcp could not register itself. Register a client and name it with --client-id${document}`;
  }
  if (!(error instanceof OAuthError)) return "its OAuth set-up cannot be used. Check its URL, or tell its operator";
  return error.code === "invalid_client"
    ? `the client was refused. Check its id and secret, or run ${logoutCommand(name)} to forget a stored one`
    : "the authorization server refused. Log in again";
}

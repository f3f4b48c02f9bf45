import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { Failure, isFailureCode, MAY_HAVE_RUN, messageOf } from "../failure.ts";
import { isObject } from "../json/values.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import { GATEWAY_KEYS, RelayedFailure } from "./events.ts";
import { type Exchange, Silence } from "./exchange.ts";
import { causeOf } from "./negotiate.ts";
import { questionFailure } from "./questions.ts";
import type { Session } from "./session.ts";
import { WireError } from "./transport/wire-error.ts";

const HEADER_MISMATCH = -32020;

function joined(...parts: (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join("\n") || undefined;
}

/** The Failure for a connection that could not be made. */
export function connectFailure({ name }: ResolvedServer, error: unknown, lastWords: string | undefined): Failure {
  const cause = causeOf(error);
  if (cause instanceof Failure) return cause;
  const problem = cause instanceof WireError ? cause.message : `failed the MCP handshake: ${messageOf(cause)}`;
  const detail = joined(cause instanceof WireError ? cause.detail : undefined, lastWords);
  const message = `The server "${name}" ${problem}.`;
  return new Failure("unreachable", message, { detail, cause });
}

/** The Failure for a call that gave no result. It says whether the tool may have run. */
export function callFailure({ server, wire }: Session, exchange: Exchange, error: unknown): Failure {
  const subject = `The server "${server.name}"`;
  if (error instanceof Failure) return error;
  if (error instanceof ProtocolError) return serverError(server, error);
  if (!exchange.sent) return connectFailure(server, error, wire.lastWords());
  if (error instanceof Silence) {
    const seconds = exchange.silenceLimitMs / 1000;
    const message = `${subject} was silent for ${seconds} s (--timeout allows more) and was told to cancel.`;
    return new Failure("timeout", `${message} ${MAY_HAVE_RUN}`, { detail: wire.lastWords() });
  }
  const problem =
    error instanceof WireError ? error : (wire.lost ?? new WireError("bad_reply", `failed: ${messageOf(error)}`));
  const code = problem.kind === "refused" ? "disconnected" : problem.kind;
  const detail = joined(problem.detail, wire.lastWords());
  return new Failure(code, `${subject} ${problem.message}. ${MAY_HAVE_RUN}`, { detail, cause: error });
}

function serverError({ name, entry }: ResolvedServer, { code, message, data }: ProtocolError): Failure {
  const details = isObject(data) ? data : {};
  const relayed = details[GATEWAY_KEYS.failure];
  if (entry.gateway && isFailureCode(relayed)) return new RelayedFailure(relayed, message);
  const [question] = Array.isArray(details.elicitations) ? details.elicitations : [];
  if (code === ProtocolErrorCode.UrlElicitationRequired && isObject(question)) return questionFailure(name, question);
  const extra = data === undefined ? "" : `\n${JSON.stringify(data)}`;
  const advice = code === HEADER_MISMATCH ? "\nThe tool's schema may have changed; run tmcp-dev init." : "";
  return new Failure("tool_error", `The server "${name}" reported error ${code}: ${message}${extra}${advice}`);
}

/** Whether the server turned a call away for its session or revision, so that no tool can have seen it. */
export async function isOutdated(session: Session, exchange: Exchange, error: unknown): Promise<boolean> {
  if (error instanceof WireError) return !exchange.sent && (error.isMisaddressed || session.wire.lost !== undefined);
  if (!(error instanceof ProtocolError) || !session.assumed) return false;
  if (error.code === ProtocolErrorCode.UnsupportedProtocolVersion) return true;
  // An older server has no special error for a missing handshake. It shows by refusing everything else as well.
  for (const method of ["server/discover", "tools/list"]) {
    const refused = await session.client.request({ method }, { timeout: 2000 }).then(
      () => false,
      (second: unknown) => second instanceof ProtocolError || method === "server/discover",
    );
    session.assumed = refused;
    if (!refused) return false;
  }
  return true;
}

import { codeOrMessage } from "../../failure.ts";
import { JsonTooDeepError } from "../../json/scan.ts";
import { MessageTooLargeError } from "../../streams/message-buffer.ts";

type Kind = "refused" | "disconnected" | "too_large" | "bad_reply";

/**
 * Why a request got no answer. Its message continues "The server …".
 * Only `refused` is sure not to have reached a tool.
 */
export class WireError extends Error {
  readonly kind: Kind;
  readonly detail: string | undefined;
  /** The HTTP status, if the server gave one. */
  readonly status: number | undefined;

  constructor(kind: Kind, message: string, { detail, status }: { detail?: string; status?: number } = {}) {
    super(message);
    this.kind = kind;
    this.detail = detail;
    this.status = status;
  }

  /** The status is one that an unknown session, revision or transport would get. */
  get isMisaddressed(): boolean {
    return [400, 404, 405, 406, 410, 415].includes(this.status ?? 0);
  }
}

/** The error for a stream or a message that could not be read to its end. */
export function readingError(error: unknown): WireError {
  if (error instanceof WireError) return error;
  if (error instanceof MessageTooLargeError || error instanceof JsonTooDeepError) {
    return new WireError("too_large", `sent more than tmcp accepts: ${error.message}`);
  }
  return new WireError("disconnected", "closed the connection before it had answered", {
    detail: codeOrMessage(error),
  });
}

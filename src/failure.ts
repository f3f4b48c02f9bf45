/** Each kind of failure, as NDJSON names it, with its exit code. */
export const EXIT_CODES = {
  tool_error: 1,
  usage: 2,
  setup: 3,
  auth: 4,
  unreachable: 5,
  timeout: 6,
  disconnected: 6,
  too_large: 6,
  bad_reply: 6,
  internal: 6,
  input_required: 7,
  interrupted: 130,
  terminated: 143,
} as const;

export type FailureCode = keyof typeof EXIT_CODES;

/** An expected failure. Its message names the cause and the next step. */
export class Failure extends Error {
  readonly code: FailureCode;
  /** A command line, an address or a server's stderr: shown on this machine, never to a gateway's callers. */
  readonly detail: string | undefined;

  constructor(code: FailureCode, message: string, options: { detail?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.detail = options.detail;
  }

  get fullMessage(): string {
    return this.detail ? `${this.message}\n${this.detail}` : this.message;
  }
}

export const MAY_HAVE_RUN = "The call was sent and may have run; check its effect before you repeat it.";

export function cancelledAfterSending({ code, message }: Failure): Failure {
  return new Failure(code, `${message} The server was told to cancel; the call may have run.`);
}

export function isFailureCode(code: unknown): code is FailureCode {
  return typeof code === "string" && Object.hasOwn(EXIT_CODES, code);
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const message = `Unexpected error: ${messageOf(error)}. Run again with --debug for a stack trace.`;
  return new Failure("internal", message, { cause: error });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for an error, such as ENOENT. Node's fetch keeps it on the cause. */
export function systemCode(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error && typeof error.code === "string" ? error.code : systemCode(error.cause);
}

/** For a message that already names the file or address, which a system error would repeat. */
export function codeOrMessage(error: unknown): string {
  return systemCode(error) ?? messageOf(error);
}

import { Buffer } from "node:buffer";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { reportFailure } from "../../cli/run.ts";
import { RelayedFailure } from "../../client/events.ts";
import { WireError } from "../../client/transport/wire-error.ts";
import { EXIT_CODES, type Failure, type FailureCode, MAY_HAVE_RUN } from "../../failure.ts";
import { scanJson } from "../../json/scan.ts";
import type { Redactor } from "../../manifest/redact.ts";
import type { Terminal } from "../../output/terminal.ts";
import { RpcError } from "./messages.ts";

/** These are between the caller and the tool, and nothing for the operator to mend. */
const CALLERS_OWN: FailureCode[] = ["tool_error", "input_required", "interrupted"];

/** A mistake in the request, such as an unknown or disabled tool. Its message holds only what the caller may list. */
export function callerError({ code, message }: Failure): RpcError {
  return new RpcError(ErrorCode.InvalidParams, code, message);
}

/** Tells the operator all of a failure, and gives the part that a caller may see. `task` continues "could not". */
export function disclose(failure: Failure, task: string, terminal: Terminal): RpcError {
  const { code } = failure;
  if (CALLERS_OWN.includes(code)) return new RpcError(ErrorCode.InternalError, code, failure.message);
  reportFailure(terminal, failure, `tmcp-dev: could not ${task}`);
  const state = EXIT_CODES[code] === EXIT_CODES.disconnected ? MAY_HAVE_RUN : "The call was not sent.";
  const withheld = `The gateway could not ${task}; its log tells its operator why. ${state}`;
  // Advice such as "check its header" is not about the caller's own manifest.
  const message = mayDescribeThisMachine(failure) ? withheld : `At the gateway: ${failure.message}`;
  return new RpcError(ErrorCode.InternalError, code, message);
}

/** Set-up failures name files and variables, and a message that quotes a foreign error may hold anything. */
function mayDescribeThisMachine(failure: Failure): boolean {
  const { code, cause } = failure;
  if (failure instanceof RelayedFailure) return false;
  return code === "setup" || code === "internal" || (cause !== undefined && !(cause instanceof WireError));
}

/** A tool that reports an error often quotes the request that failed, key and all. */
export function withoutCredentials(result: Buffer, { redact }: Redactor): Buffer {
  const text = result.toString();
  const redacted = redact(text, true);
  // The scan throws if a credential stood outside a string, and the result is then withheld.
  return redacted === text ? result : scanJson(Buffer.from(redacted)).bytes;
}

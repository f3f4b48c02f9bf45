import { Buffer } from "node:buffer";
import { messageOf, systemCode } from "../../failure.ts";
import { isObject, parseOrUndefined } from "../../json/values.ts";
import { excerpt } from "../../output/printable.ts";
import { asBuffer } from "../../streams/message-buffer.ts";
import { ignore, within } from "../../streams/waiting.ts";
import { readingError, WireError } from "../transport/wire-error.ts";

const ERROR_BODY_BYTES = 1024 * 1024;
const ERROR_BODY_MS = 2000;
const SHOWN_BYTES = 400;

/** As much of an error's body as comes soon. The body may be endless. */
export async function readExcerpt({ body }: Response): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const read = async (): Promise<void> => {
    let size = 0;
    for await (const chunk of body ?? []) {
      chunks.push(asBuffer(chunk));
      size += chunk.length;
      if (size > ERROR_BODY_BYTES) return;
    }
  };
  await within(ERROR_BODY_MS, read().catch(ignore));
  return Buffer.concat(chunks);
}

function isHtml(response: Response, body: Buffer): boolean {
  const type = response.headers.get("content-type") ?? "";
  return type.includes("html") || /^\s*<(?:!doctype|html)/i.test(body.toString("latin1", 0, SHOWN_BYTES));
}

/** Statuses about the request's address, form or rate, which are given before anything acts on it. */
const BEFORE_ANY_TOOL = [402, 405, 406, 407, 410, 411, 413, 414, 415, 421, 426, 429, 431];

/** A 400 or a 404 may as well be a tool's own failure, so it counts only with the body that a transport or a router gives. */
function wasTurnedAway(response: Response, body: Buffer): boolean {
  if (response.status !== 400 && response.status !== 404) return BEFORE_ANY_TOOL.includes(response.status);
  const text = body.toString().trim();
  const reply = parseOrUndefined(text);
  if (isObject(reply) && "jsonrpc" in reply) return true;
  return (
    isHtml(response, body) || /^(?:404 )?(?:page )?(?:not found|bad request)?$|session|protocol.?version/i.test(text)
  );
}

export function statusError(response: Response, body: Buffer, address: string): WireError {
  const { status } = response;
  const said = body.length === 0 || isHtml(response, body) ? "" : ` It said: ${excerpt(body, SHOWN_BYTES)}`;
  const wait = response.headers.get("retry-after");
  const detail = `The address is ${address}.${said}${wait ? ` It asks to retry after ${wait}.` : ""}`;
  const kind = wasTurnedAway(response, body) ? "refused" : "bad_reply";
  return new WireError(kind, `answered with HTTP status ${status}`, { status, detail });
}

export function unexpectedBodyError(response: Response, body: Buffer, address: string): WireError {
  if (isHtml(response, body)) {
    const detail = `Check that ${address} is the MCP endpoint, and that no proxy or portal wants a sign-in first.`;
    return new WireError("bad_reply", "answered with an HTML page, such as a login page, and not with MCP", { detail });
  }
  const detail = `${address} said: ${excerpt(body, SHOWN_BYTES) || "nothing"}`;
  return new WireError("bad_reply", "answered with something that is not an MCP reply", { detail });
}

const NOT_CONNECTED =
  /^(?:ECONNREFUSED|ConnectionRefused|FailedToOpenSocket|ENOTFOUND|EAI_|DNS|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT|ERR_PROXY)/;
const CERTIFICATE = /CERT|^ERR_TLS|^ERR_SSL|^UNABLE_TO_|SELF_SIGNED/;
const DENO_CONNECT = /client error \(Connect\)/;
/** Node and Deno keep to the Fetch standard's list of bad ports. */
const BLOCKED_PORT = /^bad port$|Requests to port \d+ are blocked/;

/** The error for a request that got no response. Only a failure to connect proves that nothing was sent. */
export function fetchError(error: unknown, address: string): WireError {
  const code = systemCode(error) ?? "";
  const syscall = (error as { syscall?: unknown } | undefined)?.syscall;
  const refused = (advice: string): WireError =>
    new WireError("refused", "could not be reached", { detail: `${address}: ${advice}` });
  const isForbidden = code === "EPERM" || code === "EACCES";
  if (isForbidden || process.env.CODEX_SANDBOX_NETWORK_DISABLED) {
    return refused("this sandbox forbids network access. Allow it for this command, or use a stdio server.");
  }
  if (CERTIFICATE.test(code)) {
    return refused(`TLS failed (${code}). For a private CA, name its file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE.`);
  }
  if (says(error, BLOCKED_PORT)) return refused("this runtime's fetch blocks that port. Serve on another.");
  if (NOT_CONNECTED.test(code) || syscall === "connect" || syscall === "getaddrinfo" || says(error, DENO_CONNECT)) {
    return refused(`${code || messageOf(error)}. Check that the server is running, the address, and any proxy.`);
  }
  return readingError(error);
}

/** For the fetch errors that have no code. */
function says(error: unknown, words: RegExp): boolean {
  return error instanceof Error && (words.test(error.message) || says(error.cause, words));
}

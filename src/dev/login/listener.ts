import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOrMessage, Failure } from "../../failure.ts";
import { own } from "../../json/values.ts";
import { ignore } from "../../streams/waiting.ts";

const ANY_PORT = "http://127.0.0.1:0/callback";
const LOOPBACK_ADDRESSES: Record<string, string> = { localhost: "127.0.0.1", "127.0.0.1": "127.0.0.1", "[::1]": "::1" };
const PAGE_HEADERS = { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store", connection: "close" };

export interface RedirectListener {
  uri: string;
  /** The redirect's parameters. Undefined when the URI is not on this machine, so that they can only be pasted. */
  arrived: Promise<URLSearchParams> | undefined;
  close(): void;
}

/** The parameters of a redirect that answers this login, which its `state` proves. */
export function redirectParameters(address: string, state: string): URLSearchParams | undefined {
  const parameters = URL.canParse(address, ANY_PORT) ? new URL(address, ANY_PORT).searchParams : undefined;
  return parameters?.get("state") === state ? parameters : undefined;
}

/** Listens at the `required` URI. Without one it tries the `earlier` login's, and then any port. */
export async function listenForRedirect(
  state: string,
  { required, earlier }: { required: string | undefined; earlier: string | undefined },
): Promise<RedirectListener> {
  const again = !required && earlier ? await listenAt(earlier, state).catch(ignore) : undefined;
  const uri = required ?? ANY_PORT;
  try {
    return again ?? (await listenAt(uri, state));
  } catch (error) {
    const problem = `Cannot listen for the redirect at ${uri} (${codeOrMessage(error)})`;
    throw new Failure("setup", `${problem}. Free that port, or name another with --redirect-uri.`);
  }
}

async function listenAt(uri: string, state: string): Promise<RedirectListener> {
  const url = new URL(uri);
  const host = url.protocol === "http:" ? own(LOOPBACK_ADDRESSES, url.hostname) : undefined;
  if (!host) return { uri, arrived: undefined, close: ignore };
  const server = createServer();
  const arrived = firstRedirect(server, state);
  await once(server.listen(Number(url.port || 80), host), "listening");
  const close = (): void => void server.close();
  if (url.port !== "0") return { uri, arrived, close };
  url.port = String((server.address() as AddressInfo).port);
  return { uri: url.href, arrived, close };
}

/** Any web page can send a request here, so a stray one is turned away and the wait goes on. */
function firstRedirect(server: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve) => {
    server.on("request", (request, response) => {
      const parameters = redirectParameters(request.url ?? "", state);
      response.writeHead(parameters ? 200 : 400, PAGE_HEADERS);
      if (!parameters) response.end("This is not the login that tmcp-dev is waiting for.\n");
      else response.end("Close this tab. The terminal shows the result of the login.\n", () => resolve(parameters));
    });
  });
}

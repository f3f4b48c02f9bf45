import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, isIPv6 } from "node:net";
import { codeOrMessage, Failure } from "../../failure.ts";
import type { Entrance } from "./entrance.ts";
import { HttpEndpoint, MCP_PATH } from "./http-endpoint.ts";
import type { InFlight } from "./in-flight.ts";
import type { HttpSettings } from "./settings.ts";
import type { Switchboard } from "./switchboard.ts";

/** Longer than clients and proxies keep an idle connection: a call that meets our close "may have run". */
const IDLE_CONNECTION_MS = 15 * 60_000;
/** The default would turn away a burst of a few hundred new connections. */
const BACKLOG = 4096;

export async function listenOnHttp(
  switchboard: Switchboard,
  inFlight: InFlight,
  { host, port, tls, access }: HttpSettings,
): Promise<Entrance & { url: string }> {
  const endpoint = new HttpEndpoint(switchboard, inFlight, access);
  const listener: RequestListener = (request, response) => endpoint.handle(request, response);
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  server.keepAliveTimeout = IDLE_CONNECTION_MS;
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    const reason = codeOrMessage(error);
    throw new Failure("setup", `Cannot listen on ${host} port ${port} (${reason}). Choose another --port or --host.`);
  }
  const authority = `${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${tls ? "https" : "http"}://${authority}${MCP_PATH}`,
    ended: new Promise(() => {}),
    stopAccepting() {
      endpoint.isDraining = true;
      server.close();
    },
    close: () => server.closeAllConnections(),
  };
}

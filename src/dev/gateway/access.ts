import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";

export const TOKEN_VARIABLE = "TMCP_GATEWAY_TOKEN";

export interface AccessRules {
  token: string;
  /** Host names, in lower case and without a port. */
  hosts: string[];
  origins: string[];
}

export interface Denial {
  status: 401 | 403;
  message: string;
}

/** Gives the check that every request to the MCP endpoint must pass. */
export function createGuard({
  token,
  hosts,
  origins,
}: AccessRules): (headers: IncomingHttpHeaders) => Denial | undefined {
  const expected = digest(token);
  return ({ host = "", origin, authorization = "" }) => {
    if (!isAllowedHost(hostNameOf(host), hosts)) {
      return { status: 403, message: "The gateway does not answer to this Host. Its --allow-host adds a name." };
    }
    if (origin !== undefined && !origins.includes(origin.toLowerCase()) && !isSameOrigin(origin, host)) {
      return { status: 403, message: "The gateway does not accept this Origin. Its --allow-origin adds one." };
    }
    const presented = authorization.match(/^bearer +(\S.*)$/i)?.[1];
    // Digests are of one length, so the time taken tells nothing about the token's.
    if (presented !== undefined && timingSafeEqual(digest(presented), expected)) return undefined;
    return { status: 401, message: `The gateway needs its ${TOKEN_VARIABLE} as a bearer token.` };
  };
}

/** The name or address in `host[:port]`, in lower case and without brackets. */
export function hostNameOf(authority: string): string | undefined {
  const [, address, name] = authority.toLowerCase().match(/^(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?$/) ?? [];
  return address ?? name;
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/** DNS rebinding needs a name that the attacker controls, so an address is always safe. */
function isAllowedHost(name: string | undefined, hosts: string[]): boolean {
  return name !== undefined && (name === "localhost" || isIP(name) !== 0 || hosts.includes(name));
}

function isSameOrigin(origin: string, host: string): boolean {
  return origin === `http://${host}` || origin === `https://${host}`;
}

function digest(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}

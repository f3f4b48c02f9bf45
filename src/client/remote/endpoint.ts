import { Buffer } from "node:buffer";
import { runtime } from "#runtime";
import { Bearer } from "../../auth/bearer.ts";
import { Failure } from "../../failure.ts";
import type { RemoteServer } from "../../manifest/resolve.ts";
import { percentDecode } from "../../percent-decode.ts";
import { ignore } from "../../streams/waiting.ts";
import { VERSION } from "../../version.ts";
import { WireError } from "../transport/wire-error.ts";
import { fetchError } from "./replies.ts";

type Request = Pick<RequestInit, "method" | "body"> & { headers: Record<string, string>; signal: AbortSignal };

const MAX_REDIRECTS = 5;

/** A remote server's address and credentials. No request leaves its origin. */
export class RemoteEndpoint {
  readonly url: URL;
  /** The URL without the parts that tend to hold credentials. */
  readonly address: string;
  private readonly server: RemoteServer;
  private readonly bearer: Bearer;
  private readonly fixedHeaders: Record<string, string>;
  private helperHeaders: Promise<Record<string, string>> | undefined;

  constructor(server: RemoteServer) {
    const { url, headers } = server.endpoint;
    if (!URL.canParse(url) || !/^https?:/i.test(url.trim())) {
      throw new Failure("setup", `The url of "${server.name}" is not an http or https address. Correct it.`);
    }
    this.server = server;
    this.url = new URL(url);
    this.address = this.url.origin + this.url.pathname;
    const userInfo = takeUserInfo(this.url);
    if (userInfo.authorization) server.conceal({ name: "authorization", value: userInfo.authorization });
    this.fixedHeaders = { "user-agent": `tmcp/${VERSION}`, ...userInfo, ...this.checked(headers) };
    this.bearer = new Bearer(server);
  }

  /** Sends a request with the server's credentials, which are renewed once if they are turned down. */
  async fetch(request: Request, url: URL = this.url): Promise<Response> {
    for (let isRetry = false; ; isRetry = true) {
      const own = this.server.endpoint.helper ? await this.withHelperHeaders(request.signal) : this.fixedHeaders;
      const token = own.authorization === undefined ? await this.bearer.token() : undefined;
      const headers = { ...own, ...request.headers, ...(token && { authorization: `Bearer ${token}` }) };
      const response = await this.followRedirects(url, { ...request, headers });
      if (response.status !== 401 && response.status !== 403) return response;
      const mayRenew = response.status === 401 && !isRetry;
      if (mayRenew && this.helperHeaders) this.helperHeaders = undefined;
      else if (!mayRenew || own.authorization !== undefined || !(await this.bearer.renew(token, response))) {
        const { refusal } = await import("../../auth/refusal.ts");
        throw await refusal(this.server, response, { hadToken: token !== undefined, ownHeaders: Object.keys(own) });
      }
      response.body?.cancel().catch(ignore);
    }
  }

  /** Resolves once no refresh token is spent and unsaved, and no helper is running. */
  settled(): Promise<unknown> {
    return Promise.all([this.bearer.settled(), this.helperHeaders?.catch(ignore)]);
  }

  private async withHelperHeaders(signal: AbortSignal): Promise<Record<string, string>> {
    this.helperHeaders ??= import("./headers-helper.ts").then(async ({ runHeadersHelper }) => {
      const headers = await runHeadersHelper(this.server, signal);
      for (const [name, value] of Object.entries(headers)) this.server.conceal({ name, value });
      return { ...this.fixedHeaders, ...this.checked(headers) };
    });
    return this.helperHeaders.catch((error: unknown) => {
      this.helperHeaders = undefined;
      throw error;
    });
  }

  private async followRedirects(first: URL, request: Request): Promise<Response> {
    for (let url = first, hops = 0; ; hops++) {
      const response = await runtime.fetch(url, { ...request, redirect: "manual" }).catch((error: unknown) => {
        throw fetchError(error, this.address);
      });
      const location = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
      if (location === null || !URL.canParse(location, url)) return response;
      response.body?.cancel().catch(ignore);
      url = new URL(location, url);
      // These may report on a request that has been acted on, so that request must not be sent again.
      const wasActedOn = (response.status === 302 || response.status === 303) && request.method === "POST";
      if (url.origin === this.url.origin && hops < MAX_REDIRECTS && !wasActedOn) continue;
      throw new WireError(wasActedOn ? "bad_reply" : "refused", "redirected the request, and tmcp did not follow", {
        detail: `${this.address} leads to ${url.origin}${url.pathname}. If that is the server, put it in the config and run tmcp-dev init.`,
      });
    }
  }

  private checked(headers: Record<string, string>): Record<string, string> {
    const pairs = Object.entries(headers).map(([name, value]) => {
      // A token read from a file often ends in a newline.
      const trimmed = value.trim();
      if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~\xa0-\xff]*$/.test(trimmed))
        return [name.toLowerCase(), trimmed];
      const problem = "holds a line break or another character that a header cannot carry";
      throw new Failure("setup", `The header ${name} of "${this.server.name}" ${problem}. Correct its value.`);
    });
    return Object.fromEntries(pairs);
  }
}

/** fetch refuses a URL with a user and password, so they move to their header. */
function takeUserInfo(url: URL): Record<string, string> {
  if (url.username === "" && url.password === "") return {};
  const credentials = percentDecode(`${url.username}:${url.password}`);
  url.username = "";
  url.password = "";
  return { authorization: `Basic ${Buffer.from(credentials).toString("base64")}` };
}

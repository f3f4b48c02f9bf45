import type { RemoteServer } from "../manifest/resolve.ts";
import { ignore } from "../streams/waiting.ts";
import { readLogin } from "./store.ts";

export interface Access {
  token: string;
  expiresAt: number | undefined;
}

/** A server's OAuth access token. The code that renews it is loaded only when that is needed. */
export class Bearer {
  private readonly server: RemoteServer;
  private access: Access | undefined;
  /** The server's last 401. It says where and for what scope to ask, also when a token later expires. */
  private challenge: Response | undefined;
  private renewing: Promise<boolean> | undefined;

  constructor(server: RemoteServer) {
    this.server = server;
    const { oauth, url } = server.endpoint;
    const login = oauth === false || oauth.grant === "client_credentials" ? undefined : readLogin(url);
    if (login) this.use({ token: login.tokens.access_token, expiresAt: login.expiresAt });
  }

  async token(): Promise<string | undefined> {
    const { access } = this;
    if (access?.expiresAt !== undefined && access.expiresAt <= Date.now() && !(await this.renew(access.token))) {
      // Our clock may be wrong, so the server has the last word.
      access.expiresAt = undefined;
    }
    return this.access?.token;
  }

  /** Replaces a token that has expired or was turned down. False if there is no way to get another. */
  async renew(stale: string | undefined, challenge?: Response): Promise<boolean> {
    if (this.access && this.access.token !== stale) return true;
    this.challenge = challenge ?? this.challenge;
    this.renewing ??= this.obtain(stale).finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  async settled(): Promise<unknown> {
    return this.renewing?.catch(ignore);
  }

  private async obtain(stale: string | undefined): Promise<boolean> {
    const { oauth } = this.server.endpoint;
    if (oauth === false) return false;
    const access =
      oauth.grant === "client_credentials"
        ? await (await import("./client-credentials.ts")).requestAccess(this.server, oauth, this.challenge)
        : await (await import("./refresh.ts")).refreshLogin(this.server, stale);
    if (access) this.use(access);
    return access !== undefined;
  }

  private use(access: Access): void {
    this.access = access;
    this.server.conceal({ name: "access token", value: access.token });
  }
}

import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Login, loginPath, readLogin } from "../../auth/store.ts";
import { updateLogin } from "../../auth/update.ts";
import { codeOrMessage, Failure } from "../../failure.ts";
import { findKeepers } from "../keepers.ts";

/** Fails now, and not after the user has been through the browser. */
export function checkStore(url: string): Promise<void> {
  return update(url, () => undefined);
}

export async function storeLogin(login: Login): Promise<void> {
  await update(login.url, () => login);
  await stopKeepers(login.url);
}

/** Gives the login as it last was: the lock lets a refresh that is under way finish first. */
export async function forgetLogin(url: string): Promise<Login | undefined> {
  let login: Login | undefined;
  await update(url, () => {
    login = readLogin(url);
    rmSync(loginPath(url), { force: true });
    return undefined;
  });
  await stopKeepers(url);
  return login;
}

function update(url: string, change: () => Login | undefined): Promise<void> {
  return updateLogin(url, async () => change()).catch((error: unknown) => {
    const problem = `Cannot write to ${dirname(loginPath(url))} (${codeOrMessage(error)})`;
    throw new Failure("setup", `${problem}. Run this outside any sandbox, or set XDG_STATE_HOME.`);
  });
}

/** A keeper holds the old token, and a session that was opened with it. */
async function stopKeepers(url: string): Promise<void> {
  const keepers = (await findKeepers()).filter(({ login }) => login === loginPath(url));
  await Promise.all(keepers.map((keeper) => keeper.stop()));
}

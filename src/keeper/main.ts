import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { runtime } from "#runtime";
import { watchForStop } from "../cli/signals.ts";
import { withLock } from "../lock.ts";
import { loadProject, serverOf } from "../manifest/project.ts";
import { ignore } from "../streams/waiting.ts";
import { folderState, socketPath } from "./address.ts";
import { Keeper } from "./keeper.ts";

/** The background process. It takes its server from the manifest or pin, as a call does, and is told only its name. */
export async function runKeeper(rawArgs: string[], pin: string | undefined): Promise<number> {
  const [name = "", expectedPath] = rawArgs.slice(-2);
  const project = loadProject(process.cwd(), pin);
  const server = serverOf(project, name);
  const path = socketPath(project, server);
  if (path !== expectedPath || folderState(dirname(path)) !== "private") return 1;
  const keeper = new Keeper(project, server, path);
  const { overdue } = watchForStop((failure) => keeper.stop(failure));

  // Without the lock, two keepers could each take the other's new socket for a stale one.
  const listens = await withLock(path, async () => {
    const rival = await runtime.connect(path).catch(ignore);
    rival?.close();
    if (rival) return false;
    rmSync(path, { force: true });
    keeper.open(await runtime.listen(path, (socket) => keeper.serve(socket)));
    return true;
  });
  if (listens) await Promise.race([keeper.ended, overdue]);
  return 0;
}

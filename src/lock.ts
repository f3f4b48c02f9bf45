import { lock } from "proper-lockfile";
import { systemCode } from "./failure.ts";
import { ignore, sleep } from "./streams/waiting.ts";

/** A holder renews its lock as it works, so only one that was killed lets it get this old. */
const STALE_MS = 3000;
const WAIT_MS = 70_000;
const RETRY_MS = 10;

/** Runs `work` while no other process holds the lock on this path. A folder that cannot be written fails at once. */
export async function withLock<Value>(path: string, work: () => Value | Promise<Value>): Promise<Value> {
  let release: (() => Promise<void>) | undefined;
  for (const deadline = Date.now() + WAIT_MS; !release; ) {
    release = await lock(path, { realpath: false, stale: STALE_MS, onCompromised: ignore }).catch((error: unknown) => {
      if (systemCode(error) !== "ELOCKED" || Date.now() > deadline) throw error;
      return sleep(RETRY_MS).then(ignore);
    });
  }
  try {
    return await work();
  } finally {
    await release().catch(ignore);
  }
}

import type { KeeperStatus } from "../keeper/frames.ts";
import { keeperSockets, order } from "../keeper/orders.ts";

export interface RunningKeeper extends KeeperStatus {
  /** Resolves once the keeper and its server have ended. */
  stop(): Promise<unknown>;
}

export async function findKeepers(): Promise<RunningKeeper[]> {
  const keepers = keeperSockets().map(async (path) => {
    const report = await order(path, { type: "status" });
    return report?.type === "status" ? [{ ...report, stop: () => order(path, { type: "stop" }) }] : [];
  });
  return (await Promise.all(keepers)).flat();
}

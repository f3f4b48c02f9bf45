import { readdirSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { folderState, keeperFolder } from "../keeper/address.ts";
import { type KeeperStatus, type Order, type Report, readFrames, writeFrame } from "../keeper/frames.ts";
import { ignore, within } from "../streams/waiting.ts";

const ANSWER_MS = 5000;

export interface RunningKeeper extends KeeperStatus {
  /** Resolves once the keeper and its server have ended. */
  stop(): Promise<unknown>;
}

/** This user's keepers. A socket that a killed one left behind is passed over. */
export async function findKeepers(): Promise<RunningKeeper[]> {
  const folder = keeperFolder();
  if (folderState(folder) !== "private") return [];
  const paths = readdirSync(folder).flatMap((name) => (name.endsWith(".sock") ? [join(folder, name)] : []));
  const keepers = paths.map(async (path) => {
    const report = await order(path, { type: "status" });
    return report?.type === "status" ? [{ ...report, stop: () => order(path, { type: "stop" }) }] : [];
  });
  return (await Promise.all(keepers)).flat();
}

/** The keeper's answer, or undefined when it closes the socket. */
async function order(path: string, what: Order): Promise<Report | undefined> {
  const socket = await runtime.connect(path).catch(ignore);
  if (!socket) return undefined;
  await writeFrame(socket, what);
  const answer = await within(ANSWER_MS, readFrames<Report>(socket.chunks).next());
  socket.close();
  return answer?.value?.header;
}

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { ignore, within } from "../streams/waiting.ts";
import { folderState, keeperFolder } from "./address.ts";
import { type Order, type Report, readFrames, writeFrame } from "./frames.ts";

const ANSWER_MS = 5000;

/** The sockets of this user's keepers, and any that a killed one has left behind. */
export function keeperSockets(): string[] {
  const folder = keeperFolder();
  if (folderState(folder) !== "private") return [];
  return readdirSync(folder).flatMap((name) => (name.endsWith(".sock") ? [join(folder, name)] : []));
}

/** The keeper's answer, or undefined when it closes the socket or is not there. */
export async function order(path: string, what: Order): Promise<Report | undefined> {
  const socket = await runtime.connect(path).catch(ignore);
  if (!socket) return undefined;
  await writeFrame(socket, what);
  const answer = await within(ANSWER_MS, readFrames<Report>(socket.chunks).next());
  socket.close();
  return answer?.value?.header;
}

/**
 * Asks the other keepers of the same server to end if they are idle: those whose definition is outdated, or with
 * `always` all of them. Their servers may hold what ours needs, such as a port or a profile. True if any did.
 */
export async function askSiblingsToYield(own: string, always: boolean): Promise<boolean> {
  const family = own.slice(0, own.lastIndexOf("-") + 1);
  const siblings = keeperSockets().filter((path) => path !== own && path.startsWith(family));
  const answers = await Promise.all(siblings.map((path) => order(path, { type: "yield", always })));
  return answers.some((answer) => answer?.type === "accepted");
}

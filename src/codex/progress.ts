import { messageOf } from "../failure.ts";
import type { Log } from "./log.ts";

const HEARTBEAT_MS = 15_000;
const MAX_MESSAGE_LENGTH = 200;
const MAX_UNSENT = 8;

export type SendProgress = (update: { progress: number; message: string }) => Promise<void>;

export interface Progress {
  report(message: string): void;
  stop(): void;
}

/** Passes on reports of work, and adds a heartbeat so that a client does not give up on a quiet run. */
export function startProgress(send: SendProgress, log: Log, heartbeatMs = HEARTBEAT_MS): Progress {
  const startedAt = Date.now();
  let progress = 0;
  let unsent = 0;

  async function report(message: string): Promise<void> {
    // A client that has stopped reading must not make reports pile up.
    if (unsent >= MAX_UNSENT) return;
    unsent++;
    try {
      await send({ progress: ++progress, message: oneLine(message) });
    } catch (error) {
      log("warning", `could not send progress: ${messageOf(error)}`);
    }
    unsent--;
  }

  const elapsedSeconds = () => Math.round((Date.now() - startedAt) / 1000);
  const heartbeat = setInterval(() => report(`codex running for ${elapsedSeconds()}s`), heartbeatMs);
  return { report, stop: () => clearInterval(heartbeat) };
}

function oneLine(message: string): string {
  const cut = `${message.slice(0, MAX_MESSAGE_LENGTH - 1).replace(/[\ud800-\udbff]$/, "")}…`;
  return (message.length > MAX_MESSAGE_LENGTH ? cut : message).replace(/\s+/g, " ");
}

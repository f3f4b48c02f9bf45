import { asFailure, Failure } from "../failure.ts";

/** Enough to cancel a call and end its server. */
const CLEAN_UP_MS = 2500;

let drainMs = 0;

/** For a server, which finishes its calls in flight before it stops. */
export function allowCleanUp(ms: number): void {
  drainMs = ms;
}

/** Turns signals and stray errors into an abort. `overdue` rejects if the command then takes too long to stop. */
export function watchForStop(onStop: (failure: Failure, drainMs: number) => void): {
  signal: AbortSignal;
  overdue: Promise<never>;
} {
  const controller = new AbortController();
  const overdue = new Promise<never>((_, reject) => {
    const stop = (failure: Failure): void => {
      const allowedMs = controller.signal.aborted ? 0 : drainMs;
      setTimeout(() => reject(failure), allowedMs + CLEAN_UP_MS);
      controller.abort(failure);
      onStop(failure, allowedMs);
    };
    process.on("SIGINT", () => stop(new Failure("interrupted", "Interrupted.")));
    for (const name of ["SIGTERM", "SIGHUP"]) process.on(name, () => stop(new Failure("terminated", "Terminated.")));
    for (const name of ["uncaughtException", "unhandledRejection"]) process.on(name, (error) => stop(asFailure(error)));
  });
  return { signal: controller.signal, overdue };
}

import { allowCleanUp } from "../../cli/signals.ts";
import { asFailure, Failure } from "../../failure.ts";
import { enabledTools, type Project } from "../../manifest/project.ts";
import { count } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";
import { onAbort, within } from "../../streams/waiting.ts";
import { TOKEN_VARIABLE } from "./access.ts";
import { Audit } from "./audit.ts";
import type { Entrance } from "./entrance.ts";
import { listenOnHttp } from "./http.ts";
import { InFlight } from "./in-flight.ts";
import { Relay } from "./relay.ts";
import { connectServer } from "./server.ts";
import type { Settings } from "./settings.ts";
import { StdioEntrance } from "./stdio.ts";

/** For the replies to cancelled calls. */
const LAST_REPLIES_MS = 250;

/** Serves until a signal comes or stdin ends, and returns when the calls in flight and the servers have ended. */
export async function runGateway(
  project: Project,
  settings: Settings,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<void> {
  const { http, limits, drainMs } = settings;
  const audit = new Audit(terminal, { withArguments: settings.auditsArguments, stream: http ? "stdout" : "stderr" });
  const relay = new Relay(project, audit, terminal);
  const inFlight = new InFlight(limits, audit);
  const switchboard = await connectServer(relay);
  allowCleanUp(drainMs);

  let entrance: Entrance;
  if (http) {
    const listening = await listenOnHttp(switchboard, inFlight, http);
    if (http.isTokenNew) terminal.warn(`A token for this run, shown only now:\n${TOKEN_VARIABLE}=${http.access.token}`);
    terminal.warn(`Serving ${count(enabledTools(project.manifest).length, "tool")} at ${listening.url}`);
    entrance = listening;
  } else entrance = new StdioEntrance(switchboard, inFlight, terminal);

  try {
    await Promise.race([entrance.ended, new Promise<void>((resolve) => onAbort(signal, resolve))]);
  } finally {
    entrance.stopAccepting();
    if (http) terminal.warn(`Stopping, with ${count(inFlight.size, "request")} to finish.`);
    await drain(inFlight, drainMs);
    entrance.close?.();
    await Promise.all([relay.close(), audit.flush()]);
  }
  // A stray error also aborts the signal, and that is no orderly end.
  if (signal.aborted && !["interrupted", "terminated"].includes(asFailure(signal.reason).code)) throw signal.reason;
}

/** Lets calls finish, and cancels those that are left when the time is up or a further signal comes. */
async function drain(inFlight: InFlight, drainMs: number): Promise<void> {
  const hurried = new Promise((resolve) => {
    for (const name of ["SIGINT", "SIGTERM"]) process.once(name, resolve);
  });
  await within(drainMs, Promise.race([inFlight.idle(), hurried]));
  // The connection turns this into "may have run" for a call that it has sent.
  inFlight.cancelAll(new Failure("unreachable", "The gateway is shutting down."));
  await within(LAST_REPLIES_MS, inFlight.idle());
}

import { runtime } from "#runtime";
import { CONNECT_TIMEOUT_MS, MAX_TIMER_MS } from "../limits.ts";
import type { LocalServer, ResolvedServer } from "../manifest/resolve.ts";
import { onAbort } from "../streams/waiting.ts";
import { ServerProcess, type Trace } from "./server-process.ts";
import type { Session } from "./session.ts";
import type { Wire } from "./transport/wire.ts";
import { WireError } from "./transport/wire-error.ts";

let loading: Promise<typeof import("./protocol.ts")> | undefined;

export function loadProtocol(): Promise<typeof import("./protocol.ts")> {
  loading ??= import("./protocol.ts");
  return loading;
}

interface DialOptions {
  trace: Trace;
  signal: AbortSignal;
  trustsRecord: boolean;
  /** End a stdio server even if this process is killed. */
  guarded: boolean;
  /** Takes over each wire that was tried and is not the session's. */
  discard(wire: Wire): void;
}

/** Opens a session within the time limit. The server, or the connection to it, starts while the SDK loads. */
export async function dial(server: ResolvedServer, options: DialOptions): Promise<Session> {
  const { trace, signal, trustsRecord, guarded, discard } = options;
  signal.throwIfAborted();
  const start = (): Promise<ServerProcess> => ServerProcess.start(server as LocalServer, trace, guarded);
  if (server.endpoint) runtime.preconnect(server.endpoint.url);
  let ahead = server.launch && (await start());
  const { negotiate, connectFailure } = await loadProtocol();

  const limitMs = Math.min(server.entry.connectTimeoutMs ?? CONNECT_TIMEOUT_MS, MAX_TIMER_MS);
  const deadline = new AbortController();
  const late = (): void => deadline.abort(new WireError("refused", `did not answer within ${limitMs / 1000} s`));
  const timer = setTimeout(late, limitMs);
  const stopListening = onAbort(signal, () => deadline.abort(signal.reason));
  const tried: Wire[] = [];
  const startProcess = async (): Promise<ServerProcess> => {
    const process = ahead ?? (await start());
    ahead = undefined;
    return process;
  };
  let session: Session | undefined;
  try {
    const opened = (wire: Wire): unknown => tried.push(wire);
    session = await negotiate({ server, trace, signal: deadline.signal, startProcess, opened }, trustsRecord);
    return session;
  } catch (error) {
    throw connectFailure(server, error, tried.at(-1)?.lastWords());
  } finally {
    clearTimeout(timer);
    stopListening();
    for (const wire of tried) if (wire !== session?.wire) discard(wire);
    await ahead?.stop();
  }
}

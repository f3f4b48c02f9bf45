import { type ConnectOptions, ProtocolError, ProtocolErrorCode, SdkError } from "@modelcontextprotocol/client";
import { Failure } from "../failure.ts";
import { MAX_TIMER_MS } from "../limits.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import type { TransportKind } from "../manifest/types.ts";
import { sleep, unlessAborted, within } from "../streams/waiting.ts";
import { RemoteEndpoint } from "./remote/endpoint.ts";
import { LenientClient } from "./sdk-client.ts";
import type { ServerProcess, Trace } from "./server-process.ts";
import { Session } from "./session.ts";
import { HttpWire } from "./transport/http.ts";
import { SseWire } from "./transport/sse.ts";
import { StdioWire } from "./transport/stdio.ts";
import type { Wire } from "./transport/wire.ts";
import { WireError } from "./transport/wire-error.ts";

const FIRST_MODERN_REVISION = "2026-07-28";
/** An older server may ignore the probe. */
const PROBE_MS = 2000;
const ROOTS_WAIT_MS = 1000;
/** Nothing tells a client when a server has applied its roots. */
const ROOTS_SETTLE_MS = 50;

/** `recorded` trusts the manifest's revision; `patient` is a probe for a server known to answer one, however late. */
type Opening = "recorded" | "handshake" | "probe" | "patient";

export interface Dialer {
  server: ResolvedServer;
  trace: Trace;
  signal: AbortSignal;
  /** The process that was started ahead, and a new one each time after that. */
  startProcess(): Promise<ServerProcess>;
  /** Told of each wire, so that it can be closed and its last words shown. */
  opened(wire: Wire): void;
}

/** Connects with the recorded revision and transport, and finds them anew if the server turns those down. */
export async function negotiate(dialer: Dialer, trustRecord: boolean): Promise<Session> {
  const { launch, entry } = dialer.server;
  const kinds: TransportKind[] = launch ? ["stdio"] : entry.transport === "sse" ? ["sse", "http"] : ["http", "sse"];
  const endpoint = dialer.server.endpoint && new RemoteEndpoint(dialer.server);
  const [preferred = "stdio", other] = kinds;
  if (trustRecord && entry.protocolVersion) {
    try {
      const opening = entry.protocolVersion >= FIRST_MODERN_REVISION ? "recorded" : "handshake";
      return await open(dialer, await createWire(dialer, preferred, endpoint), preferred, opening);
    } catch (error) {
      if (!wasTurnedDown(error)) throw error;
      dialer.trace(() => "the recorded revision or transport was turned down; detecting them");
    }
  }
  try {
    return await detect(dialer, preferred, endpoint);
  } catch (error) {
    if (!other || !wasTurnedDown(error)) throw error;
    // The other transport's own failure says little, since the server most likely does not speak it.
    const attempt = detect(dialer, other, endpoint);
    const session = await within(PROBE_MS * 3, attempt).catch((second: unknown) => {
      if (causeOf(second) instanceof Failure) throw second;
    });
    if (session) return session;
    throw error;
  }
}

async function detect(dialer: Dialer, kind: TransportKind, endpoint: RemoteEndpoint | undefined): Promise<Session> {
  const next = (): Promise<Wire> => createWire(dialer, kind, endpoint);
  if (kind === "sse") return open(dialer, await next(), kind, "handshake");
  const probed = await next();
  let wantsModern = false;
  try {
    const session = await open(dialer, probed, kind, "probe");
    if (session.isModern || !probed.answeredLate) return session;
    await probed.close();
  } catch (error) {
    const cause = causeOf(error);
    const isUnreachable = cause instanceof WireError && cause.kind === "refused" && kind === "http" && !cause.status;
    if (dialer.signal.aborted || cause instanceof Failure || isUnreachable) throw error;
    wantsModern = cause instanceof ProtocolError && cause.code === ProtocolErrorCode.UnsupportedProtocolVersion;
  }
  // A server that was slow to start gets the same revision as when it is quick; one that the probe broke gets none.
  return open(dialer, await next(), kind, probed.answeredLate || wantsModern ? "patient" : "handshake");
}

async function createWire(dialer: Dialer, kind: TransportKind, endpoint: RemoteEndpoint | undefined): Promise<Wire> {
  dialer.signal.throwIfAborted();
  const Remote = kind === "sse" ? SseWire : HttpWire;
  const wire = endpoint ? new Remote(endpoint, dialer.trace) : new StdioWire(await dialer.startProcess(), dialer.trace);
  dialer.opened(wire);
  return wire;
}

async function open({ server, signal }: Dialer, wire: Wire, kind: TransportKind, opening: Opening): Promise<Session> {
  const probes = opening === "probe" || opening === "patient";
  const timeoutMs = opening === "probe" ? PROBE_MS : MAX_TIMER_MS;
  const client = new LenientClient(probes ? { mode: "auto", probe: { timeoutMs } } : undefined);
  const session = new Session(server, client, wire, kind);
  const options: ConnectOptions = { timeout: MAX_TIMER_MS };
  if (opening === "recorded") {
    const supportedVersions = [server.entry.protocolVersion ?? ""];
    options.prior = { kind: "modern", discover: { supportedVersions, capabilities: {} } };
    session.assumed = true;
  }
  const rootsGiven = new Promise<void>((resolve) => {
    session.onRootsGiven = resolve;
  });
  try {
    await unlessAborted(client.connect(wire, options), signal);
  } catch (error) {
    wire.close();
    throw error;
  }
  if (server.entry.needsRoots) await within(ROOTS_WAIT_MS, rootsGiven).then(() => sleep(ROOTS_SETTLE_MS));
  return session;
}

/** The SDK wraps what goes wrong during a probe. */
export function causeOf(error: unknown): unknown {
  return error instanceof SdkError && error.cause !== undefined ? error.cause : error;
}

/** The server is there, but not for this revision or transport. */
function wasTurnedDown(error: unknown): boolean {
  const cause = causeOf(error);
  return cause instanceof WireError
    ? cause.isMisaddressed
    : cause instanceof ProtocolError || cause instanceof SdkError;
}

import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode } from "@modelcontextprotocol/client";
import { Connection } from "../../client/connection.ts";
import { foldersGiven } from "../../client/roots.ts";
import type { Session } from "../../client/session.ts";
import { WireError } from "../../client/transport/wire-error.ts";
import { Failure, messageOf } from "../../failure.ts";
import { isObject, type JsonObject } from "../../json/values.ts";
import { CONNECT_TIMEOUT_MS, MAX_TOOLS_PER_SERVER } from "../../limits.ts";
import type { ResolvedServer } from "../../manifest/resolve.ts";
import type { ServerEntry } from "../../manifest/types.ts";
import type { Terminal } from "../../output/terminal.ts";
import { unlessAborted } from "../../streams/waiting.ts";
import { type Offer, promptOffer, RESOURCE_OFFERS, toolOffer } from "./offers.ts";

/** Paging that brings nothing new for this long is going in circles, whatever its cursors say. */
const MAX_FRUITLESS_PAGES = 200;

const FREE_TEXT_KEYS = ["description", "title", "instructions", "default", "examples"];

export const GATEWAY_NAME = "tmcp-gateway";

export interface Survey {
  /** What a call needs to know in order to skip the probe. */
  facts: Pick<ServerEntry, "transport" | "protocolVersion" | "needsRoots" | "gateway" | "instructions">;
  offers: Offer[];
}

/** A connection that finds the server's revision anew, whatever the manifest has recorded. */
export function freshConnection(server: ResolvedServer, terminal: Terminal): Connection {
  const entry = { ...server.entry, protocolVersion: undefined, needsRoots: undefined };
  return new Connection(
    { ...server, entry },
    { onDebug: terminal.debugging ? (message) => terminal.debug(message) : undefined },
  );
}

/** Asks a server for all that it offers. */
export async function survey(connection: Connection, signal: AbortSignal): Promise<Survey> {
  const session = await unlessAborted(connection.session(), signal);
  const { client, server } = session;
  const capabilities = client.getServerCapabilities() ?? {};
  try {
    const tools = await unlessAborted(listAll(session, "tools"), signal);
    const needsRoots = session.askedForRoots && foldersGiven(server).length === 0;
    const prompts = capabilities.prompts ? await unlessAborted(listAll(session, "prompts"), signal) : [];
    const instructions: unknown = client.getInstructions();
    const found: Survey = {
      facts: {
        transport: session.transport,
        protocolVersion: client.getNegotiatedProtocolVersion(),
        needsRoots: needsRoots || undefined,
        gateway: client.getServerVersion()?.name === GATEWAY_NAME || undefined,
        instructions: (typeof instructions === "string" && instructions) || undefined,
      },
      offers: [
        ...tools.map(toolOffer),
        ...prompts.map(promptOffer),
        ...(capabilities.resources ? RESOURCE_OFFERS : []),
      ],
    };
    return withoutCredentials(found, server);
  } catch (error) {
    throw connection.redacted(error instanceof Failure ? error : listingFailure(session, error));
  }
}

/** A server may repeat its own key in its prose or a sample. Names and allowed values stay, since calls depend on them. */
function withoutCredentials(found: Survey, { redact }: ResolvedServer): Survey {
  const hide = (value: unknown): unknown => (typeof value === "string" ? redact(value, true) : value);
  return JSON.parse(JSON.stringify(found), (key, value: unknown) => {
    if (!FREE_TEXT_KEYS.includes(key)) return value;
    return Array.isArray(value) ? value.map(hide) : hide(value);
  }) as Survey;
}

async function listAll(session: Session, kind: "tools" | "prompts"): Promise<JsonObject[]> {
  const byName = new Map<string, JsonObject>();
  const cursors = new Set<unknown>();
  let cursor: unknown;
  for (let fruitless = 0; fruitless < MAX_FRUITLESS_PAGES; fruitless++) {
    const page = await fetchPage(session, kind, cursor);
    for (const item of Array.isArray(page[kind]) ? page[kind] : []) {
      if (!isObject(item) || typeof item.name !== "string" || byName.has(item.name)) continue;
      byName.set(item.name, item);
      fruitless = 0;
    }
    if (byName.size > MAX_TOOLS_PER_SERVER) {
      const limit = MAX_TOOLS_PER_SERVER.toLocaleString("en");
      throw new Failure("setup", `The server "${session.server.name}" has more than the limit of ${limit} ${kind}.`);
    }
    cursor = page.nextCursor ?? undefined;
    if (cursor === undefined || cursors.has(cursor)) break;
    cursors.add(cursor);
  }
  return [...byName.values()];
}

async function fetchPage(
  { client, server, isModern, transport }: Session,
  kind: string,
  cursor: unknown,
): Promise<JsonObject> {
  const options = { timeout: server.entry.connectTimeoutMs ?? CONNECT_TIMEOUT_MS };
  try {
    if (kind !== "tools" || !isModern || transport !== "http") {
      return await client.request({ method: `${kind}/list`, params: cursor === undefined ? {} : { cursor } }, options);
    }
    // listTools drops the tools whose header rules are invalid, as 2026-07-28 requires. Without a cursor it would do
    // the paging itself and fail on a circle, so the first page gets one that leaves no trace in JSON.
    return await client.listTools({ cursor: (cursor ?? { toJSON: () => undefined }) as string }, options);
  } catch (error) {
    const hasNone = error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound;
    // Some servers mean "no more" by an empty cursor, and refuse to be given it.
    if ((hasNone && cursor === undefined) || (error instanceof ProtocolError && cursor === "")) return {};
    throw error;
  }
}

function listingFailure({ server, wire }: Session, error: unknown): Failure {
  const timedOut = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
  const problem =
    error instanceof WireError ? error.message : timedOut ? "gave no answer" : `failed (${messageOf(error)})`;
  const detail = [error instanceof WireError && error.detail, wire.lastWords()].filter(Boolean).join("\n");
  return new Failure("unreachable", `Asked for its tools, the server "${server.name}" ${problem}.`, {
    detail,
    cause: error,
  });
}

import { type Challenge, Refusal } from "../../auth/refusal.ts";
import type { RemoteServer } from "../../manifest/resolve.ts";
import type { Terminal } from "../../output/terminal.ts";
import { freshConnection, survey } from "../init/survey.ts";

/** What the server asks of a client with no token. Empty for a server that asks only when a tool is called. */
export async function challengeOf(server: RemoteServer, terminal: Terminal, signal: AbortSignal): Promise<Challenge> {
  const connection = freshConnection({ ...server, endpoint: { ...server.endpoint, oauth: false } }, terminal);
  try {
    await survey(connection, signal);
    return {};
  } catch (error) {
    if (error instanceof Refusal) return error.challenge;
    throw error;
  } finally {
    await connection.close();
  }
}

import { LogLevels } from "consola/core";
import type { Connection } from "../../client/connection.ts";
import { asFailure, type Failure } from "../../failure.ts";
import type { ResolvedServer } from "../../manifest/resolve.ts";
import { count } from "../../output/printable.ts";
import type { Terminal } from "../../output/terminal.ts";
import { createMessages } from "../messages.ts";
import { freshConnection, type Survey, survey } from "./survey.ts";

const AT_ONCE = 32;
const STATUS_INTERVAL_MS = 200;

export interface Surveys {
  found: Map<string, Survey>;
  failed: Map<string, Failure>;
  /** Resolves when the servers have ended. Nobody has to wait for that before using the results. */
  closed: Promise<unknown>;
}

/** Surveys servers in parallel. A terminal gets a live line as well as the plain lines that a log gets. */
export async function surveyAll(
  resolvers: Map<string, () => ResolvedServer>,
  terminal: Terminal,
  signal: AbortSignal,
  { quiet = false } = {},
): Promise<Surveys> {
  const messages = createMessages(terminal);
  if (quiet) messages.level = LogLevels.silent;
  const found = new Map<string, Survey>();
  const failed = new Map<string, Failure>();
  const closings: Promise<void>[] = [];
  const waitingFor = new Set(resolvers.keys());
  const startedAt = performance.now();
  const elapsed = (): string => `${((performance.now() - startedAt) / 1000).toFixed(1)} s`;
  const drawStatus = (): void =>
    terminal.status(
      `${resolvers.size - waitingFor.size}/${resolvers.size} ${elapsed()} waiting for ${[...waitingFor].join(", ")}`,
    );

  const surveyOne = async (name: string, resolve: () => ResolvedServer): Promise<void> => {
    let connection: Connection | undefined;
    try {
      connection = freshConnection(resolve(), terminal);
      const result = await survey(connection, signal);
      found.set(name, result);
      const tools = count(result.offers.filter(({ method }) => !method).length, "tool");
      messages.success(`${name}: ${tools} (${result.facts.transport}, ${result.facts.protocolVersion}, ${elapsed()})`);
    } catch (error) {
      const failure = asFailure(error);
      failed.set(name, failure);
      if (!signal.aborted) messages.error(`${name}: ${failure.fullMessage}`);
    }
    waitingFor.delete(name);
    if (connection) closings.push(connection.close());
  };

  if (resolvers.size > 0) messages.start(`Connecting to ${[...waitingFor].join(", ")}`);
  const timer = setInterval(drawStatus, STATUS_INTERVAL_MS);
  const queue = resolvers.entries();
  const work = async (): Promise<void> => {
    for (const [name, resolve] of queue) if (!signal.aborted) await surveyOne(name, resolve);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  clearInterval(timer);
  terminal.status("");
  const closed = Promise.all(closings);
  if (signal.aborted) await closed;
  signal.throwIfAborted();
  return { found, failed, closed };
}

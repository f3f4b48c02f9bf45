import { Buffer } from "node:buffer";
import { runtime } from "#runtime";
import { Failure } from "../../failure.ts";
import { skipSpace } from "../../json/bytes.ts";
import type { Terminal } from "../../output/terminal.ts";
import { readLines } from "../../streams/lines.ts";
import type { Entrance } from "./entrance.ts";
import type { InFlight } from "./in-flight.ts";
import {
  errorReply,
  forWriting,
  isRequest,
  type Outgoing,
  type Request,
  RpcError,
  readMessage,
  refusal,
} from "./messages.ts";
import type { Switchboard } from "./switchboard.ts";

const LINE_END = Buffer.from("\n");
const CANCELLED = new Failure("interrupted", "The caller cancelled the call.");

/** MCP on stdin and stdout, for the one client that started this process. */
export class StdioEntrance implements Entrance {
  readonly ended: Promise<void>;
  private readonly switchboard: Switchboard;
  private readonly inFlight: InFlight;
  private readonly terminal: Terminal;
  /** By the client's id. With only one client, a cancellation can name its request. */
  private readonly running = new Map<unknown, AbortController>();
  private isDraining = false;

  constructor(switchboard: Switchboard, inFlight: InFlight, terminal: Terminal) {
    this.switchboard = switchboard;
    this.inFlight = inFlight;
    this.terminal = terminal;
    this.ended = this.read();
  }

  stopAccepting(): void {
    this.isDraining = true;
  }

  private async read(): Promise<void> {
    for await (const lines of readLines(runtime.stdin())) {
      for (const line of lines) if (skipSpace(line, 0) < line.length) await this.take(line);
    }
  }

  private async take(line: Buffer): Promise<void> {
    const message = readMessage(line);
    if (message instanceof RpcError) return this.write(errorReply(undefined, message));
    if (message.method === "notifications/cancelled") this.running.get(message.params.requestId)?.abort(CANCELLED);
    if (!isRequest(message)) return;
    const refused = this.isDraining
      ? refusal("The gateway is shutting down. Nothing ran.")
      : (this.inFlight.checkSize(line.length) ?? this.inFlight.checkLoad());
    if (refused) return this.write(errorReply(message.id, refused));
    const cancellation = new AbortController();
    this.inFlight.track(cancellation, () => this.answer(message, cancellation));
  }

  private async answer(request: Request, cancellation: AbortController): Promise<void> {
    const { signal } = cancellation;
    const id: unknown = JSON.parse(request.id);
    this.running.set(id, cancellation);
    const reply = await this.switchboard.ask(request, { signal, notify: (update) => this.write(update) });
    this.running.delete(id);
    if (signal.reason !== CANCELLED) await this.write(reply);
  }

  private write(message: Outgoing): Promise<void> {
    return this.terminal.write(forWriting([...message, LINE_END])).catch(() => {
      // No reply can reach the client any more.
      this.isDraining = true;
      this.inFlight.cancelAll(CANCELLED);
    });
  }
}

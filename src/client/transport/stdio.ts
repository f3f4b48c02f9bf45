import { readLines } from "../../streams/lines.ts";
import { sleep } from "../../streams/waiting.ts";
import { LAST_WORDS_MS, type ServerProcess, type Trace } from "../server-process.ts";
import { type Outgoing, Wire } from "./wire.ts";
import { readingError, WireError } from "./wire-error.ts";

/** A pipe that is never empty would otherwise keep timers and signals from ever running. */
const LINES_BETWEEN_BREAKS = 256;

export class StdioWire extends Wire {
  /** By these two the SDK knows a stdio transport, where silence after a probe means an older server. */
  readonly pid: number;
  readonly stderr = null;
  private readonly process: ServerProcess;
  private linesRead = 0;
  private paused = false;

  constructor(process: ServerProcess, trace: Trace) {
    super(trace);
    this.process = process;
    this.pid = process.child.pid;
  }

  async start(): Promise<void> {
    Promise.race([this.read(), this.exitedAndQuiet()])
      .then(async () => new WireError("disconnected", await this.process.ending()), readingError)
      .then((error) => {
        this.lose(error);
        return this.process.stop();
      });
  }

  close(): Promise<void> {
    this.lose(new WireError("disconnected", "was stopped"));
    return this.process.stop();
  }

  override lastWords(): string | undefined {
    return this.process.lastWords();
  }

  protected async transmit({ text }: Outgoing): Promise<void> {
    this.process.child.write(`${text}\n`);
  }

  private async read(): Promise<void> {
    let sinceBreak = 0;
    for await (const lines of readLines(this.process.child.stdout)) {
      this.linesRead += lines.length;
      for (const line of lines) {
        if (!this.lost) this.receive(line);
        else if (line.includes('"roots/list"')) this.process.hurry();
      }
      sinceBreak += lines.length;
      if (sinceBreak > LINES_BETWEEN_BREAKS) {
        sinceBreak = 0;
        await new Promise((resolve) => setImmediate(resolve));
      }
      const pressure = this.backPressure();
      if (!pressure) continue;
      this.paused = true;
      await pressure;
      this.paused = false;
    }
  }

  /** A process that the server left behind may hold its output open. */
  private async exitedAndQuiet(): Promise<void> {
    await this.process.child.exited;
    for (let before = -1; !this.lost && (this.paused || before < this.linesRead); await sleep(LAST_WORDS_MS)) {
      before = this.linesRead;
    }
  }
}

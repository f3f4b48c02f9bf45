import { Failure } from "../failure.ts";
import type { JsonObject } from "../json/values.ts";
import type { ResolvedServer } from "../manifest/resolve.ts";
import { sleep } from "../streams/waiting.ts";
import type { Exchange } from "./exchange.ts";
import { questionFailure } from "./questions.ts";

const WAIT_MS = 5000;
const POLL_MS = 10;
const REFUSAL_ECHO_MS = 1000;

/** Works out which call a question is for, where the protocol does not say: it is one that cannot end. */
export class Askers {
  private readonly server: ResolvedServer;
  private readonly calls: Set<Exchange>;
  private readonly open = new Set<JsonObject>();

  constructor(server: ResolvedServer, calls: Set<Exchange>) {
    this.server = server;
    this.calls = calls;
  }

  /** `mayBeOld` says that a call cancelled earlier may have asked. Undefined means that no answer may be given. */
  async find(question: JsonObject, candidates: Exchange[], mayBeOld: boolean): Promise<Exchange | undefined> {
    const running = (): Exchange[] => candidates.filter((exchange) => this.calls.has(exchange));
    const allAsk = (): boolean => running().length <= (mayBeOld ? 0 : this.open.size);
    this.open.add(question);
    const deadline = performance.now() + WAIT_MS;
    while (!allAsk() && performance.now() < deadline) await sleep(POLL_MS);
    try {
      const left = running();
      if (left.length === 1 && !candidates.some(({ signal }) => signal.aborted)) return left[0];
      if (left.length > 1 && allAsk()) this.stopAll(left);
      else this.warnAll(left, question);
      return undefined;
    } finally {
      this.open.delete(question);
    }
  }

  private stopAll(askers: Exchange[]): void {
    const questions = new Set([...this.open].map((question) => questionFailure(this.server.name, question).message));
    const heading = questions.size > 1 ? ["Several calls asked at once, and this one asked one of these."] : [];
    for (const asker of askers) asker.cancel(new Failure("input_required", [...heading, ...questions].join("\n")));
  }

  /** The one that then fails at once has most likely failed for want of the answer. */
  private warnAll(suspects: Exchange[], question: JsonObject): void {
    const { name, redact } = this.server;
    for (const suspect of suspects.filter(({ signal }) => !signal.aborted)) {
      const failure = questionFailure(name, question);
      const message = redact(`One of several calls got no answer to this. ${failure.message}`);
      suspect.events.push({ type: "warning", message });
      suspect.refusedQuestion = failure;
      setTimeout(() => {
        suspect.refusedQuestion = undefined;
      }, REFUSAL_ECHO_MS);
    }
  }
}

import { onAbort } from "../streams/waiting.ts";

/** Lets up to `most` calls run together, except one that must be alone. While that one waits, it holds up nobody. */
export class Turns {
  private readonly most: number;
  private running = 0;
  private isExclusive = false;
  private readonly waiting = new Set<{ alone: boolean; start(): void }>();

  constructor(most: number) {
    this.most = most;
  }

  get isFull(): boolean {
    return this.running >= this.most;
  }

  /** Undefined if the turn is now. Every turn that is had must be ended with `finish`. */
  wait(alone: boolean, signal: AbortSignal): Promise<void> | undefined {
    if (this.admit(alone)) return undefined;
    return new Promise((resolve, reject) => {
      const waiter = {
        alone,
        start() {
          stopListening();
          resolve();
        },
      };
      this.waiting.add(waiter);
      const stopListening = onAbort(signal, () => {
        this.waiting.delete(waiter);
        reject(signal.reason);
      });
    });
  }

  finish(): void {
    this.running--;
    for (const waiter of this.waiting) {
      if (this.isFull) return;
      if (!this.admit(waiter.alone)) continue;
      this.waiting.delete(waiter);
      waiter.start();
    }
  }

  private admit(alone: boolean): boolean {
    if (this.isFull || (this.running > 0 && (alone || this.isExclusive))) return false;
    this.running++;
    this.isExclusive = alone;
    return true;
  }
}

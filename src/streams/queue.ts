const HIGH_WATER = 256;

/** Turns callbacks into an async iterable for one reader. A writer that can wait does so while it is `congested`. */
export class Queue<Item> implements AsyncIterable<Item> {
  private items: Item[] = [];
  private ending: { error?: unknown } | undefined;
  private wakeReader: (() => void) | undefined;
  private wakeWriters: (() => void)[] = [];

  get congested(): boolean {
    return this.items.length >= HIGH_WATER;
  }

  push(item: Item): void {
    if (this.ending) return;
    this.items.push(item);
    this.wakeReader?.();
  }

  /** The reader gets what is queued, and then the end or the error. */
  end(error?: unknown): void {
    this.ending ??= { error };
    this.wakeReader?.();
    this.release();
  }

  /** Resolves when the reader has taken what is queued, or on `release`. */
  drained(): Promise<void> {
    return this.ending ? Promise.resolve() : new Promise((resolve) => this.wakeWriters.push(resolve));
  }

  release(): void {
    if (this.wakeWriters.length > 0) for (const wake of this.wakeWriters.splice(0)) wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    for (;;) {
      const items = this.items;
      if (items.length > 0) {
        this.items = [];
        this.release();
        for (const item of items) yield item;
      } else if (this.ending) {
        if (this.ending.error !== undefined) throw this.ending.error;
        return;
      } else {
        await new Promise<void>((resolve) => {
          this.wakeReader = resolve;
        });
      }
    }
  }
}

/** Lets calls run together, except one that must be alone. They start in the order they came. */
export class Turns {
  private running = 0;
  private isExclusive = false;
  private readonly waiting: { alone: boolean; start: () => void }[] = [];

  async take<Value>(alone: boolean, work: () => Promise<Value>): Promise<Value> {
    await new Promise<void>((start) => {
      this.waiting.push({ alone, start });
      this.admit();
    });
    try {
      return await work();
    } finally {
      this.running--;
      this.admit();
    }
  }

  private admit(): void {
    for (let next = this.waiting[0]; next; next = this.waiting[0]) {
      if (this.running > 0 && (next.alone || this.isExclusive)) return;
      this.waiting.shift();
      this.running++;
      this.isExclusive = next.alone;
      next.start();
    }
  }
}

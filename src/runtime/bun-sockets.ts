// Bun's own sockets, because loading node:net would double the time of a kept call.
import type { Buffer } from "node:buffer";
import { Queue } from "../streams/queue.ts";
import type { Listener, Socket } from "./types.ts";

class BunSocket implements Socket {
  readonly chunks = new Queue<Buffer>();
  private readonly native: Bun.Socket<BunSocket>;
  private readonly unsent: { bytes: Buffer; sent: () => void }[] = [];
  private closed = false;

  constructor(native: Bun.Socket<BunSocket>) {
    this.native = native;
    native.data = this;
  }

  write(bytes: Buffer): Promise<void> {
    return new Promise((sent) => {
      if (this.unsent.push({ bytes, sent }) === 1) this.flush();
    });
  }

  close(): void {
    this.native.end();
    this.onClose();
  }

  flush(): void {
    for (let next = this.unsent[0]; next; next = this.unsent[0]) {
      const written = this.closed ? -1 : this.native.write(next.bytes);
      if (written >= 0 && written < next.bytes.length) {
        next.bytes = next.bytes.subarray(written);
        return;
      }
      this.unsent.shift();
      next.sent();
    }
  }

  onData(chunk: Buffer): void {
    this.chunks.push(chunk);
    if (!this.chunks.congested) return;
    this.native.pause();
    this.chunks.drained().then(() => this.native.resume());
  }

  onClose(): void {
    this.closed = true;
    this.chunks.end();
    this.flush();
  }
}

function handlers(opened: (socket: Socket) => void): Bun.SocketHandler<BunSocket> {
  return {
    open: (native) => opened(new BunSocket(native)),
    data: (native, chunk) => native.data.onData(chunk),
    drain: (native) => native.data.flush(),
    close: (native) => native.data?.onClose(),
    error: (native) => native.data?.close(),
  };
}

export function connect(path: string): Promise<Socket> {
  return new Promise((resolve, reject) => {
    Bun.connect({ unix: path, socket: handlers(resolve) }).catch(reject);
  });
}

export async function listen(path: string, accept: (socket: Socket) => void): Promise<Listener> {
  const listener = Bun.listen({ unix: path, socket: handlers(accept) });
  return { close: () => listener.stop() };
}

import type { Buffer } from "node:buffer";

export interface SpawnOptions {
  cwd: string;
  env: Record<string, string | undefined>;
}

/** A process that leads its own process group. */
export interface Child {
  pid: number;
  stdout: AsyncIterable<Uint8Array>;
  stderr: AsyncIterable<Uint8Array>;
  exited: Promise<Exit>;
  /** Never throws: a child that has stopped reading is noticed by its exit. */
  write(text: string): void;
  endInput(): void;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface Socket {
  /** Ends when the other side closes or dies. */
  chunks: AsyncIterable<Buffer>;
  /** Writes at once what fits, and resolves when all of it is written or the socket has closed. */
  write(bytes: Buffer): Promise<void>;
  close(): void;
}

export interface Listener {
  /** Stops accepting and removes the socket's file. Open sockets stay open. */
  close(): void;
}

/** What differs between Bun on one side and Deno and Node on the other. */
export interface Runtime {
  /** The path of a compiled executable; undefined when an interpreter runs us. */
  executable: string | undefined;
  /** The argv that starts this program again. */
  selfCommand(): string[];
  spawnPiped(argv: string[], options: SpawnOptions): Promise<Child>;
  /** Starts a process that holds none of our descriptors and may outlive us. */
  spawnDetached(argv: string[], options: SpawnOptions): Promise<Exit>;
  connect(path: string): Promise<Socket>;
  listen(path: string, accept: (socket: Socket) => void): Promise<Listener>;
  /** `fetch`, honouring the proxy and CA variables, with no time limit of its own. */
  fetch(url: URL | string, init?: RequestInit): Promise<Response>;
  /** Gets ready for a request to this URL, if that can be done without sending anything. */
  preconnect(url: string): void;
  /** Memory of which only the pages that get written count. */
  allocateLarge(size: number): Buffer;
  /** Frees a chunk's memory now, so that the next chunk can have it. The chunk must be the only view of that memory. */
  release(chunk: Buffer): void;
  /** Frees what was made and dropped since the last time, which is quick. */
  collectGarbage(): void;
  /** For a descriptor that is about to get a great deal of output. */
  widenPipe(descriptor: number): void;
  /** Writes some of the bytes to stdout or stderr without holding up timers and signals. */
  write(descriptor: number, bytes: Buffer): Promise<number>;
  stdin(): AsyncIterable<Uint8Array>;
  sha256(text: string): string;
}

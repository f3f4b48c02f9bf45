/** The way in for callers: a listening socket, or stdin. */
export interface Entrance {
  /** Resolves if it runs out of callers by itself. */
  ended: Promise<void>;
  /** Requests in flight go on. */
  stopAccepting(): void;
  /** Drops the connections that are left. */
  close?(): void;
}

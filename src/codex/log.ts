import type { Terminal } from "../output/terminal.ts";

/** Python's names and ranks, because existing client entries use them. */
export const LOG_LEVELS = { notset: 0, debug: 10, info: 20, warn: 30, warning: 30, error: 40, critical: 50, fatal: 50 };

export type Log = (level: "info" | "warning" | "error", text: string) => void;

export function createLog(terminal: Terminal, threshold: number): Log {
  return (level, text) => {
    if (LOG_LEVELS[level] >= threshold) terminal.warn(`[tmcp-codex] ${level.toUpperCase()} ${text}`);
  };
}

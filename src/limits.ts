export const MIB = 1024 * 1024;

export const CONNECT_TIMEOUT_MS = 60_000;
export const SILENCE_TIMEOUT_MS = 300_000;
export const MAX_MESSAGE_BYTES = 512 * MIB;
export const MAX_NESTING = 1000;
export const MAX_FILE_BYTES = 64 * MIB;
export const MAX_TOOLS_PER_SERVER = 20_000;

/** Timers overflow past this and would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

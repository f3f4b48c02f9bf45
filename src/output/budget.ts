import { Failure } from "../failure.ts";

export const DEFAULT_MAX_LINE = 1550;
const SMALLEST_MAX_LINE = 200;

/** No line can be this long. It is an integer, unlike Infinity, which keeps the writers' arithmetic fast. */
export const NO_BUDGET = 2 ** 30;

export function parseMaxLine(text: string | undefined, origin: string): number {
  if (text === undefined) return DEFAULT_MAX_LINE;
  const bytes = /^\d+$/.test(text) ? Number(text) : -1;
  if (bytes === 0) return NO_BUDGET;
  if (bytes >= SMALLEST_MAX_LINE) return Math.min(bytes, NO_BUDGET - 1);
  throw new Failure("usage", `${origin} takes ${SMALLEST_MAX_LINE} bytes or more, or 0 for no limit, not "${text}".`);
}

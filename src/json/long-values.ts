/** A value this long is worth not reading twice. */
export const LONG_VALUE_BYTES = 64 * 1024;

/** Where the long values that a scan has passed end, by where they start in their memory. No scanned text is changed. */
const ends = new WeakMap<ArrayBufferLike, Map<number, number>>();

export function rememberEnd({ buffer, byteOffset }: Uint8Array, start: number, end: number): void {
  const known = ends.get(buffer) ?? new Map<number, number>();
  ends.set(buffer, known.set(byteOffset + start, end - start));
}

/** 0 if it is not known. */
export function knownEnd(bytes: Uint8Array, start: number): number {
  const length = bytes.length < LONG_VALUE_BYTES ? undefined : ends.get(bytes.buffer)?.get(bytes.byteOffset + start);
  return length === undefined ? 0 : start + length;
}

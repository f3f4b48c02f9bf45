/** Unlike `decodeURIComponent`, it does not throw: a `%` that starts no escape stays as it is. */
export function percentDecode(text: string): string {
  return new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? "";
}

import { namesCredential } from "./credentials.ts";
import { expand, type Reference, referencesIn } from "./template.ts";
import type { ServerEntry } from "./types.ts";

/** Where in a server's entry a template stands. `key` names a variable, a header or an OAuth setting. */
export interface Place {
  field: "command" | "cwd" | "args" | "env" | "url" | "headers" | "oauth";
  key: string;
  template: string;
}

export function placesIn(entry: ServerEntry): Place[] {
  const single = (["command", "cwd", "url"] as const).flatMap((field) => {
    const template = entry[field];
    return template === undefined ? [] : [{ field, key: "", template }];
  });
  const keyed = (["args", "env", "headers", "oauth"] as const).flatMap((field) =>
    Object.entries(entry[field] || {}).map(([key, template]) => ({ field, key, template: template as string })),
  );
  return [...single, ...keyed];
}

/**
 * How far a pin trusts the caller's environment with a reference:
 * `fixed` can choose a command or a host, `free` is a credential on its own,
 * and `embedded` is a credential inside a command line or an address, which must not be able to break out.
 */
export type Trust = "fixed" | "free" | "embedded";

export function trustOf({ field, key, template }: Place, reference: Reference): Trust {
  if (field === "command" || field === "cwd") return "fixed";
  if (field === "headers") return key.toLowerCase() === "host" ? "fixed" : "free";
  if (field === "oauth") return key === "issuer" ? "fixed" : "free";
  if (field === "env" && namesCredential(key)) return "free";
  if (field === "url") {
    const before = expand(template.slice(0, reference.offset), () => "");
    if (before.includes("?")) return "embedded";
    const inUserInfo = /^[^/?#]*@/.test(expand(template.slice(reference.offset), () => ""));
    if (!inUserInfo && !/(?<![:/])\//.test(before)) return "fixed";
  }
  return namesCredential(reference.name) ? "embedded" : "fixed";
}

/** Whether a credential stays one word of its command line, and one part of its address. */
export function staysInPlace({ template }: Place, value: string): boolean {
  const isAddress = template.includes("://") && !template.includes("?");
  return /^(?![-./])[\w.+=~:%/-]*$/.test(value) && !(isAddress && value.includes("/"));
}

export function referencesOf(entry: ServerEntry): Reference[] {
  return placesIn(entry).flatMap(({ template }) => referencesIn(template));
}

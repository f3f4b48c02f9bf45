import { namesCredential } from "./credentials.ts";

export interface Secret {
  name: string;
  value: string;
  /** For a value that stands in the manifest itself. */
  onlyIfCredential?: boolean;
}

/** Hiding a value as short as "1" or "true" would garble a message and protect nothing. */
const SHORTEST_SETTING = 6;
const SHORTEST_CREDENTIAL = 3;
/** A password such as "postgres" turns up by chance, and hiding it there would give it away. */
const SHORTEST_UNMISTAKABLE = 12;

export interface Redactor {
  /** Hides the values that went into a server, wherever they turn up. `credentialsOnly` leaves mere settings alone. */
  redact(text: string, credentialsOnly?: boolean): string;
  /** Adds a value, such as an access token, to those that `redact` hides. */
  conceal(secret: Secret): void;
}

export function createRedactor(): Redactor {
  const secrets = new Map<string, Secret>();
  return {
    conceal(secret) {
      // A value with two names is a credential if either says so.
      const known = secrets.get(secret.value);
      const saysMore =
        known && !namesCredential(known.name) && (namesCredential(secret.name) || known.onlyIfCredential);
      if (!known || saysMore) secrets.set(secret.value, secret);
    },
    redact(text, credentialsOnly = false) {
      const hidden = [...secrets.values()].filter(
        ({ name, value }) => !credentialsOnly || (namesCredential(name) && value.length >= SHORTEST_UNMISTAKABLE),
      );
      const spellings = hidden.flatMap(spellingsOf).sort((a, b) => b.value.length - a.value.length);
      return spellings.reduce((shown, { name, value }) => shown.split(value).join(`\${${name}}`), text);
    },
  };
}

/** A server may echo a value escaped, a line at a time, or without the scheme in front of a token. */
function spellingsOf({ name, value, onlyIfCredential }: Secret): Secret[] {
  const isCredential = namesCredential(name);
  if (onlyIfCredential && !isCredential) return [];
  const parts = [value, value.replace(/^(?:bearer|basic|token) /i, ""), ...value.split("\n")];
  const encoded = new URLSearchParams({ v: value }).toString().slice("v=".length);
  return [...new Set([...parts, JSON.stringify(value).slice(1, -1), encoded, encoded.replaceAll("+", "%20")])]
    .filter((spelling) => spelling.length >= (isCredential ? SHORTEST_CREDENTIAL : SHORTEST_SETTING))
    .map((spelling) => ({ name, value: spelling }));
}

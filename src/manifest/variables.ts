import { join } from "node:path";
import { Failure } from "../failure.ts";
import { parseEditedJson, readTextFile } from "../json/file.ts";
import { isObject, own } from "../json/values.ts";
import { SECRETS_PATH } from "./types.ts";

/** Where the references of a server's entry get their values. */
export interface Variables {
  root: string;
  /** Under a pin, the caller's environment may not choose a command or a host. */
  pinned: boolean;
  /** A `fixed` variable is one that can choose a command or a host. */
  get(name: string, fixed: boolean): string | undefined;
}

export function parseSecrets(text: string | undefined, path: string): Record<string, string> {
  const secrets = text === undefined ? {} : parseEditedJson(text, path);
  if (isObject(secrets) && Object.values(secrets).every((value) => typeof value === "string")) {
    return secrets as Record<string, string>;
  }
  throw new Failure("setup", `${path} must be an object of strings. Correct it, or remove it and run tmcp-dev init.`);
}

export function readSecrets(root: string): Record<string, string> {
  const path = join(root, SECRETS_PATH);
  return parseSecrets(readTextFile(path), path);
}

export function fromEnvironment(name: string): string | undefined {
  return own(process.env, name);
}

/** The environment, and behind it the secrets, which are read only if needed. */
export function workspaceVariables(root: string, secrets?: Record<string, string>): Variables {
  let known = secrets;
  const fromSecrets = (name: string): string | undefined => {
    known ??= readSecrets(root);
    return own(known, name);
  };
  return { root, pinned: false, get: (name) => fromEnvironment(name) ?? fromSecrets(name) };
}

import { lstatSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { Failure, messageOf } from "../failure.ts";
import { parseEditedJson, readTextFile } from "../json/file.ts";
import { own } from "../json/values.ts";
import { checkManifest } from "./read.ts";
import type { Manifest } from "./types.ts";
import { fromEnvironment, parseSecrets, type Variables } from "./variables.ts";

/**
 * The installer leaves two files beside the executable, in a form that a shell script can write:
 * the line `tmcp-pin 1`, lines of `NAME=value`, an empty line, and then a copy of a JSON file.
 * `tmcp.pin` has the manifest, with the project root as the variable `workspaceFolder`.
 * `tmcp.pin.secrets` is private and has the secrets file.
 */
const PIN_NAME = "tmcp.pin";
const FIRST_LINE = "tmcp-pin 1";

export interface Pin {
  manifest: Manifest;
  variables: Variables;
}

/** The path of the pin beside this executable, if there is one. Not even a broken link counts as none. */
export function findPin(executable: string): string | undefined {
  const path = join(dirname(executable), PIN_NAME);
  return lstatSync(path, { throwIfNoEntry: false }) && path;
}

export function readPin(path: string): Pin {
  try {
    const { values, json } = splitPinFile(readTextFile(path) ?? "");
    const root = values.workspaceFolder ?? "";
    if (!isAbsolute(root)) throw new Error("It names no project.");
    const manifest = checkManifest(parseEditedJson(json, "Its manifest"), "Its manifest");
    return { manifest, variables: pinnedVariables(root, values, `${path}.secrets`) };
  } catch (error) {
    throw new Failure("setup", `The pin ${path} is damaged. Run the installer again to renew it.`, {
      detail: messageOf(error),
    });
  }
}

function pinnedVariables(root: string, values: Record<string, string>, secretsPath: string): Variables {
  let secrets: Record<string, string> | undefined;
  const fromSecrets = (name: string): string | undefined => {
    // The public file lists what the private one holds, so that a user who may not read it fails only when it counts.
    if (!values.privateNames?.split(" ").includes(name)) return undefined;
    secrets ??= readPinnedSecrets(secretsPath);
    return own(secrets, name);
  };
  return {
    root,
    pinned: true,
    get: (name, fixed) => (fixed ? undefined : fromEnvironment(name)) ?? own(values, name) ?? fromSecrets(name),
  };
}

function readPinnedSecrets(path: string): Record<string, string> {
  const { values, json } = splitPinFile(readTextFile(path) ?? "");
  return { ...parseSecrets(json, path), ...values };
}

function splitPinFile(text: string): { values: Record<string, string>; json: string } {
  const headEnd = text.indexOf("\n\n");
  const [first, ...lines] = text.slice(0, headEnd).split("\n");
  if (headEnd < 0 || first !== FIRST_LINE || !lines.every((line) => line.includes("="))) {
    throw new Failure("setup", "A file of the pin is missing or damaged. Run the installer again to renew it.");
  }
  const pairs = lines.map((line) => [line.slice(0, line.indexOf("=")), line.slice(line.indexOf("=") + 1)]);
  return { values: Object.fromEntries(pairs), json: text.slice(headEnd).replace(/^\s*\uFEFF?/, "") };
}

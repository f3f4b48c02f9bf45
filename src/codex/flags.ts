/** The parameters whose flag Codex accepts only once, with that flag's long name. */
export const SINGLE_USE_FLAGS = {
  cd: "--cd",
  model: "--model",
  sandbox: "--sandbox",
  profile: "--profile",
  ephemeral: "--ephemeral",
  skip_git_repo_check: "--skip-git-repo-check",
  output_schema: "--output-schema",
} as const;

export type SingleUseParameter = keyof typeof SINGLE_USE_FLAGS;

export interface Flag {
  /** The long name where one is known. A word that is no flag is its own name. */
  name: string;
  value: string | undefined;
  written: string;
}

const LONG_NAMES = new Map([
  ["-c", "--config"],
  ["-C", "--cd"],
  ["-i", "--image"],
  ["-m", "--model"],
  ["-o", "--output-last-message"],
  ["-p", "--profile"],
  ["-s", "--sandbox"],
]);

const TAKES_VALUE = new Set([
  ...LONG_NAMES.values(),
  "--add-dir",
  "--color",
  "--cyber-access-program",
  "--disable",
  "--enable",
  "--env",
  "--local-provider",
  "--output-schema",
  "--remote",
  "--remote-auth-token-env",
  "--thread-source",
]);

/** Reads words as `codex exec` does. It stops at `--`, which is the last entry. */
export function parseFlags(words: readonly string[]): Flag[] {
  const flags: Flag[] = [];
  const remaining = words.values();
  for (const word of remaining) {
    const [, spelling = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[^-])(?=.)=?(.*)$/s.exec(word) ?? [];
    const name = LONG_NAMES.get(spelling) ?? spelling;
    const next = attached === undefined && TAKES_VALUE.has(name) ? remaining.next().value : undefined;
    flags.push({ name, value: attached ?? next, written: next === undefined ? word : `${word} ${next}` });
    if (word === "--") break;
  }
  return flags;
}

export function findFlag(flags: readonly Flag[], name: string): Flag | undefined {
  return flags.find((flag) => flag.name === name);
}

export function valuesOf(flags: readonly Flag[], name: string): string[] {
  return flags.flatMap((flag) => (flag.name === name ? (flag.value ?? []) : []));
}

export function pinnedParameters(flags: readonly Flag[]): [SingleUseParameter, Flag][] {
  return (Object.keys(SINGLE_USE_FLAGS) as SingleUseParameter[]).flatMap((parameter) => {
    const flag = findFlag(flags, SINGLE_USE_FLAGS[parameter]);
    return flag ? [[parameter, flag]] : [];
  });
}

/** Splits the value of `-c`. Codex trims both halves, and a string may be quoted or bare. */
export function parseOverride(override: string): { key: string; value: string } {
  const [key = "", ...rest] = override.split("=");
  const value = rest.join("=").trim();
  return { key: key.trim(), value: value.replace(/^(["'])(.*)\1$/s, "$2") };
}

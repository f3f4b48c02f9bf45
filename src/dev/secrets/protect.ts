import { namesCredential } from "../../manifest/credentials.ts";
import { BUILT_IN_NAMES, literal, type Reference } from "../../manifest/template.ts";
import type { Places } from "../config/places.ts";
import type { KeptApart } from "../config/types.ts";
import { type Credential, credentialAfterFlag, findCredentials, joinOverlaps } from "./detect.ts";
import { MASK, type Masked, mask, unmask, written } from "./masked.ts";
import { portable } from "./portable.ts";
import { AUTH_SCHEME, isCredentialPair, isHarmlessValue, looksRandom } from "./shapes.ts";
import type { Vault } from "./vault.ts";

export interface Protection {
  vault: Vault;
  places: Places;
  isCommitted(template: string): boolean;
  keptApart: KeptApart[];
  /** In a container's arguments, the path after a colon is not this machine's. */
  runsContainer: boolean;
}

/** Text to move. Unless it is a credential, it moves only because nobody has committed it. */
interface Move extends Credential {
  isCredential: boolean;
}

const PLAIN_DEFAULT = /^(?:[a-z]{1,12}|[A-Z]{1,8}|\d{1,6}|[a-z]+(?:-[a-z]+)?-\d|[.~]?\/[\w./-]*|\.|https?:\/\/\S+)$/;
const PATH_VARIABLES = [...BUILT_IN_NAMES, "HOME", "PWD", "PATH", "TMPDIR", "CLAUDE_PROJECT_DIR"];
const PATHS = /^:?\/[\w./:@-]*$/;
const SETTING_ARGUMENT = /^(?:--env=|-e)?([A-Z_][A-Z0-9_]*)=|^--header=([\w-]+):\s*/;

/** An `env` or header value. All of its text moves, unless it is committed and its name is no credential's. */
export function protectValue(name: string, template: string, protection: Protection): string {
  const masked = mask(template);
  const { text } = masked;
  const inside = asMoves(joinOverlaps([...findCredentials(text), ...keptApartIn(template, protection)]), `${name}_`);
  const isCredential = isCredentialPair(name, text);
  const isAllCredential = inside.some(({ start, end }) => end - start === text.length);
  const isCommitted = protection.isCommitted(template);
  const mayStay = isCommitted && (!isCredential || isHarmlessValue(text)) && !isAllCredential;
  const whole = { start: 0, end: text.length, name, isCredential: isCredential || inside.length > 0 };
  return rewrite(masked, mayStay ? inside : [whole], name, protection);
}

/** A value that is secret whatever it looks like, such as an OAuth client secret. */
export function protectSecret(name: string, template: string, protection: Protection): string {
  const masked = mask(template);
  return rewrite(masked, [{ start: 0, end: masked.text.length, name, isCredential: true }], name, protection);
}

/** A URL, a command or a folder. Only the credentials in it move. */
export function protectText(label: string, template: string, protection: Protection): string {
  const masked = mask(template);
  const found = [...findCredentials(masked.text), ...keptApartIn(template, protection)];
  return rewrite(masked, asMoves(joinOverlaps(found)), label, protection);
}

export function protectArgument(template: string, previous: string, protection: Protection): string {
  const masked = mask(template);
  const { text } = masked;
  const isScript = /^-l?c$/.test(previous) && text.includes(" ");
  const found = [...credentialAfterFlag(previous, text), ...findCredentials(text, { isScript })];
  const moves = asMoves(joinOverlaps([...found, ...keptApartIn(template, protection)]));
  const setting =
    moves.length > 0 || isScript || protection.isCommitted(template) ? undefined : settingIn(text, previous);
  return rewrite(masked, setting ? [{ ...setting, isCredential: false }] : moves, "argument", protection);
}

/** A variable or header that is passed as an argument, or a word that may be a key. */
function settingIn(text: string, previous: string): Credential | undefined {
  const header = /^(?:-H|--headers?)$/.test(previous) ? /^([\w-]+):\s*/.exec(text) : null;
  const setting = header ?? SETTING_ARGUMENT.exec(text);
  if (setting) {
    const start = setting[0].length;
    const name = setting[1] ?? setting[2] ?? "";
    return isHarmlessValue(text.slice(start).replace(AUTH_SCHEME, "")) ? undefined : { start, end: text.length, name };
  }
  const start = /^--[\w-]+=/.exec(text)?.[0].length ?? 0;
  // Base64 has slashes too, but it does not start or end as a path does.
  const word = text.slice(start);
  const isKeyLike = looksRandom(word.replaceAll("/", "+")) && !/^[-/.~]|:\/|\.[a-z]{1,5}$/.test(word);
  return isKeyLike ? { start, end: text.length, name: "argument_token" } : undefined;
}

/** What the user kept out of the config is no more fit for the manifest, whatever it looks like. */
function keptApartIn(template: string, { keptApart, isCommitted }: Protection): Credential[] {
  const { text } = mask(template);
  return keptApart.flatMap(({ name, value, isPassword }) => {
    if (value === "" || !text.includes(value) || (!isPassword && isCommitted(template))) return [];
    return [{ start: text.indexOf(value), end: text.lastIndexOf(value) + value.length, name }];
  });
}

function asMoves(credentials: Credential[], prefix = ""): Move[] {
  return credentials.map((it) => ({ ...it, name: prefix + asCredentialName(it.name), isCredential: true }));
}

export function asCredentialName(name: string): string {
  return namesCredential(name) ? name : `${name}_secret`;
}

function rewrite(masked: Masked, moves: Move[], label: string, protection: Protection): string {
  const { places, runsContainer } = protection;
  const staying = (start: number, end: number) =>
    unmask(
      masked,
      { start, end },
      (run, after) => (after && run.startsWith("/") ? literal(run) : portable(run, places, !runsContainer)),
      (reference) => protectDefault(reference, label, undefined, protection),
    );
  let template = "";
  let from = 0;
  for (const move of moves) {
    template += staying(from, move.start) + moved(masked, move, protection);
    from = move.end;
  }
  return template + staying(from, masked.text.length);
}

function moved(masked: Masked, move: Move, protection: Protection): string {
  const hasReferences = masked.text.slice(move.start, move.end).includes(MASK);
  const rewriteText = (run: string, after: Reference | undefined) => {
    const isGlue = hasReferences && /^(?:[^\p{L}\p{N}]*|[a-z+]+:\/\/)$/u.test(run.replace(AUTH_SCHEME, ""));
    const continuesPath = after !== undefined && PATH_VARIABLES.includes(after.name) && PATHS.test(run);
    const asPath = portable(run, protection.places);
    const isOwnPath = asPath.startsWith("${") && PATHS.test(asPath.replace(/^\$\{\w+\}\/?/, "/"));
    if (isGlue) return literal(run);
    if ((continuesPath || isOwnPath) && findCredentials(run).length === 0) return continuesPath ? literal(run) : asPath;
    const variable = protection.vault.keep(move.name, run);
    if (!move.isCredential) protection.vault.settings.add(variable);
    return `\${${variable}}`;
  };
  return unmask(masked, move, rewriteText, (reference) => protectDefault(reference, move.name, move, protection));
}

/** The text after `:-` is a literal like any other, except that a plain word stays with its reference. */
function protectDefault(reference: Reference, label: string, move: Move | undefined, { vault }: Protection): string {
  const { name, fallback } = reference;
  if (!fallback || isHarmlessValue(fallback)) return written(reference);
  const isCredential = move?.isCredential || isCredentialPair(name, fallback) || findCredentials(fallback).length > 0;
  if (!isCredential && (move === undefined || PLAIN_DEFAULT.test(fallback))) return written(reference);
  return `\${${vault.keepDefault(isCredential ? asCredentialName(label) : label, reference)}}`;
}

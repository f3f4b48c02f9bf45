import type { Span } from "./masked.ts";
import { AUTH_SCHEME, isCredentialPair, isHarmlessValue, KNOWN_TOKEN, looksRandom } from "./shapes.ts";

export interface Credential extends Span {
  /** What the text calls it, such as `api-key`, or else what it is. */
  name: string;
}

/** A pattern's `value` group is a credential when `holds` says so. Masked references appear in patterns as \0. */
interface Detector {
  pattern: RegExp;
  /** Used when the pattern has no `name` group. */
  name?: string;
  holds?(name: string, value: string): boolean;
}

const pattern = (source: string, flags = "") => new RegExp(source, `dg${flags}`);
const NAME = String.raw`(?<name>[A-Za-z_][\w.-]*)`;
const NAME_START = String.raw`(?<![\w./@:-])-{0,2}`;
const SCHEME_WORD = String.raw`(?:(?:bearer|basic|token)\s+)?`;
const QUOTE = String.raw`(?<quote>\\*["'])`;
const QUOTED_VALUE = String.raw`${QUOTE}${SCHEME_WORD}(?<value>(?:\\.|[^\\])*?)\k<quote>`;
const URL_START = String.raw`(?<![\w+.-])[a-z][\w+.-]*:\/\/`;

const isNamedCredential = (name: string, value: string) =>
  isCredentialPair(name, value) && !/^(?:no|use|skip|disable|enable|require|allow)-/.test(name);
const named = (source: string): Detector => ({ pattern: pattern(source, "is"), holds: isNamedCredential });

/** Such as --token=X or "X-Api-Key: X". No shell splits it, so the value may hold anything. */
const WHOLE_ARGUMENT = named(String.raw`^(?:--?[\w-]+=)?-{0,2}${NAME}(?:=|:(?!\/\/))\s*${SCHEME_WORD}(?<value>.+)$`);

const DETECTORS: Detector[] = [
  // JSON, also when it is escaped inside other JSON, and quoted shell words.
  named(String.raw`${NAME_START}${NAME}(?:\\*["'])?\s*[:=]\s*(?=${QUOTED_VALUE})`),
  named(String.raw`["']${NAME}\\*["']\s*:\s*(?<value>\d+)`),
  named(String.raw`["']${NAME}:\s*${SCHEME_WORD}(?=(?<value>[^"']+))`),
  // The strings of a JSON array or object that has a credential's name.
  named(String.raw`(?=\\*")(?<="${NAME}\\*"\s*:\s*[[{](?:[^[\]{}]{0,400}[:,])?\s*)\\*"(?<value>[^"\\]+)\\*"(?!\s*:)`),
  // Connection strings, queries and scripts.
  named(String.raw`;\s*${NAME}\s*=\s*(?=(?<value>\{[^}]*\}|[^;"']+))`),
  named(String.raw`${NAME_START}${NAME}=(?=(?<value>[^\s&;#"']+))`),
  named(String.raw`(?<=\s)${NAME}:\s+${SCHEME_WORD}(?=(?<value>[^\s,"']+))`),
  named(String.raw`(?<![^\s"'])--?${NAME}(?:["']\s*,)?\s*(?<=[\s,])${QUOTED_VALUE}`),
  named(String.raw`(?<!\S)--?${NAME}\s+(?=(?<value>[^\s"'-][^\s"';]*))`),
  { pattern: pattern(String.raw`\bBearer\s+(?<value>[\w.~+/=\0-]+)`), name: "token" },
  // User info. A password may hold @ or /, and a port is no password.
  { pattern: pattern(String.raw`${URL_START}[^\s/?#:[]*:(?<value>[^\s/?#"]*)@`, "i"), name: "password" },
  {
    pattern: pattern(String.raw`${URL_START}[^\s/?#:@[]*:(?![\d\0]+[/?#"])(?<value>[^\s@"]*)@`, "i"),
    name: "password",
  },
  // A database's address has no @ in its path, so there the password runs to the last one before the parameters.
  {
    pattern: pattern(
      String.raw`(?!https?:|wss?:)${URL_START}[^\s/?#:@[]*:(?![\d\0]+\/)(?<value>(?:(?![?&;]\w+=)[^\s"])*)@`,
      "i",
    ),
    name: "password",
  },
  { pattern: pattern(String.raw`jdbc:oracle:\w+:[^\s/@]+\/(?<value>\S+)@`, "i"), name: "password" },
  { pattern: pattern(String.raw`https?:\/\/(?<value>[^\s/?#:@"]+)(?::(?:x-oauth-basic|x)?)?@`, "i"), name: "token" },
  { pattern: pattern(String.raw`${URL_START}(?<value>[^\s/?#:@"]+)[^\s/?#]*@`, "i"), name: "token", holds: isRandom },
  { pattern: pattern(String.raw`(?:^|=)[\w.-]+:(?<value>\S+)@(?:tcp|unix)\(`), name: "password" },
  { pattern: pattern(String.raw`(?<!\S)(?:-u|--user)[ =]["']?[^\s:]+:(?!\d+\b)(?<value>[^\s"']+)`), name: "password" },
  { pattern: KNOWN_TOKEN, name: "token" },
];

const URL_PARTS = pattern(String.raw`(?:${URL_START}(?:[^\s/?#]*@)?(?<host>[^\s/?#;"']*)|^\0)(?<rest>[^\s"']*)`, "i");
const URL_WORD = /(?<=(?<before>[\w.-]*)[/=?#])[^/?&#=;]+=*(?![^/?&#;])/dg;

/** The credentials in masked text, in order and without overlaps. */
export function findCredentials(text: string, { isScript = false } = {}): Credential[] {
  const detectors = isScript ? DETECTORS : [WHOLE_ARGUMENT, ...DETECTORS];
  const found = [...detectors.flatMap((detector) => detect(detector, text)), ...randomUrlParts(text)];
  const hosts = [...text.matchAll(URL_PARTS)].flatMap((url) => spanOf(url, "host") ?? []);
  const isInHost = ({ start, end }: Span) => hosts.some((host) => start >= host.start && end <= host.end);
  return joinOverlaps(found.filter((credential) => !isInHost(credential)));
}

/** The credential that an argument is because of the flag before it, as in `--api-key X`. */
export function credentialAfterFlag(flag: string, text: string): Credential[] {
  const name = /^--?([A-Za-z][\w.-]*)$/.exec(flag)?.[1];
  if (name === undefined || /^(?:-[a-z]|--[a-z][a-z-]*(?:=.*)?)$/s.test(text)) return [];
  const userName = /^(?:u|user)$/.test(name) && /^[^\s:]+:(?!\d+$)/.exec(text)?.[0];
  if (userName) return [{ start: userName.length, end: text.length, name: "password" }];
  if (!isNamedCredential(name, text) || isHarmlessValue(text)) return [];
  return [{ start: AUTH_SCHEME.exec(text)?.[0].length ?? 0, end: text.length, name }];
}

export function joinOverlaps(credentials: Credential[]): Credential[] {
  const joined: Credential[] = [];
  for (const next of credentials.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && next.start < last.end) last.end = Math.max(last.end, next.end);
    else joined.push({ ...next });
  }
  return joined;
}

function detect(detector: Detector, text: string): Credential[] {
  return [...text.matchAll(detector.pattern)].flatMap((match) => {
    const { name = detector.name ?? "", value = "" } = match.groups ?? {};
    const span = spanOf(match, "value");
    const isCredential = span && !isHarmlessValue(value) && (detector.holds?.(name, value) ?? true);
    return isCredential ? [{ ...span, name }] : [];
  });
}

/** Some services put the key in a URL's path, or in a parameter whose name does not give it away. */
function randomUrlParts(text: string): Credential[] {
  return [...text.matchAll(URL_PARTS)].flatMap((url) => {
    const offset = spanOf(url, "rest")?.start ?? 0;
    return [...(url.groups?.rest ?? "").matchAll(URL_WORD)].flatMap(({ 0: word, index, groups }) => {
      const followsItsName = isCredentialPair(groups?.before ?? "", word) && /^(?=.*\d).{8}|.{16}/.test(word);
      const start = offset + index;
      return looksRandom(word) || followsItsName ? [{ start, end: start + word.length, name: "token" }] : [];
    });
  });
}

function isRandom(_name: string, value: string): boolean {
  return looksRandom(value);
}

function spanOf(match: RegExpMatchArray, group: string): Span | undefined {
  const range = match.indices?.groups?.[group];
  return range && { start: range[0], end: range[1] };
}

import { namesCredential } from "../../manifest/credentials.ts";

const TOKEN_SHAPES = [
  /(?:sk|pk|rk)[-_](?:live|test)[-_]\w{10,}/,
  /(?:sk|ctx7sk|pplx|tvly|xai|fc)-(?=[\w-]*[\dA-Z])[\w-]{16,}/,
  /(?:gh[pousr]|github_pat|lin_api|sbp|figd|dop_v1|shpat|sntry[su]|whsec)_[\w-]{16,}/,
  /(?:npm|hf|ntn|secret|gsk|r8)_[A-Za-z0-9]{24,}/,
  /(?:glpat|xox[a-z]|xapp)-[\w-]{10,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /(?:AIza|ya29\.|ATATT)[\w=-]{20,}/,
  /(?<=SK[\da-f]{32}:)\w{32}/,
  /SG\.[\w-]{16,}\.[\w-]{16,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/,
];

/** The tokens of well-known services, JSON web tokens and private keys. */
export const KNOWN_TOKEN = new RegExp(
  `(?<![A-Za-z0-9])(?<value>${TOKEN_SHAPES.map((shape) => shape.source).join("|")})`,
  "dg",
);

export const AUTH_SCHEME = /^(?:bearer|basic|token|apikey|api-key|digest)\s+/i;

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const CHANGE_OF_KIND = /(?<=[a-z])[A-Z]|(?<=[A-Za-z])\d|(?<=\d)[A-Za-z]/g;

/** Whether a word looks generated, as opposed to chosen by a person. */
export function looksRandom(word: string): boolean {
  if (!/^[\w+=~.%:-]{16,}$/.test(word)) return false;
  const hasMixedRun = word.split(/[^A-Za-z0-9]/).some((run) => run.length >= 16 && /\d/.test(run) && /\D/.test(run));
  return hasMixedRun || UUID.test(word) || (word.match(CHANGE_OF_KIND)?.length ?? 0) >= 6;
}

const CREDENTIAL_WORD =
  /(?:^|[-_.])(?:(?:token|secret|password|passwd|passphrase|credential)|(?:api|access|private)[-_]?key)s?(?:$|[-_.])/i;
/** These make a name one of a setting about a credential, as in `TOKEN_URL`. */
const SETTING_ENDING =
  /[-_.](?:ur[il]|endpoint|file|path|dir|name|id|type|header|prefix|env|var|command|cmd|helper|source|store|storage|provider|manager|mode|method|scopes?|format|stdin|ttl|expiry|timeout|region|version)$/i;

/** Like `namesCredential`, and also `API_KEY_2`, `TOKEN_PROD` and `API_KEYS`, but not `MAX_TOKENS` with its number. */
export function isCredentialPair(name: string, value: string): boolean {
  if (namesCredential(name.replace(/[-_]?\d+$/, ""))) return true;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, "_");
  if (CREDENTIAL_WORD.test(words) && !SETTING_ENDING.test(words) && !/^[\d._]{1,9}[a-z]{0,2}$/i.test(value))
    return true;
  return looksRandom(value) && name.split(/[-_.]/).some(namesCredential);
}

/** Values that a credential's name often has without being one: `--auth none`, `--key ./tls.pem`, `--token $TOKEN`. */
export function isHarmlessValue(value: string): boolean {
  return (
    /^(?:true|false|none|null|yes|no|on|off|oauth2?|bearer|basic|%s|)$/i.test(value) ||
    /^\$(?:\{\w+\}|[A-Z_][A-Z0-9_]*)$|^\$\(|^`/.test(value) ||
    /^(?:~|\.{1,2})\/[\w./-]*$|^\/[\w./-]*\.[a-z]\w{1,3}$/.test(value)
  );
}

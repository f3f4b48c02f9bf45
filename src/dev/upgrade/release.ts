// What a release's folder holds. The release script writes by these names, and the installers read by them too.

export const CHECKSUMS_FILE = "SHA256SUMS";
export const VERSION_FILE = "VERSION";

export const archiveName = (role: string, target: string): string => `${role}-${target}.tar.gz`;

export interface Stamp {
  /** Where to look for a newer release. Empty when the build was given no address. */
  url: string;
  target: string;
}

/** A Stamp as JSON. Only the release script defines it. */
declare const RELEASE_STAMP: string | undefined;

export function readStamp(): Stamp {
  if (typeof RELEASE_STAMP === "string") return JSON.parse(RELEASE_STAMP) as Stamp;
  return { url: "", target: `${process.platform}-${process.arch}` };
}

/** Whether version `a` comes after `b`. A pre-release such as 1.0.0-rc.1 comes before its release. */
export function isNewer(a: string, b: string): boolean {
  const [[coreA, suffixA], [coreB, suffixB]] = [splitVersion(a), splitVersion(b)];
  if (coreA === coreB && (suffixA === "" || suffixB === "")) return suffixB !== "";
  const [left, right] = coreA === coreB ? [suffixA, suffixB] : [coreA, coreB];
  return left.localeCompare(right, "en", { numeric: true }) > 0;
}

function splitVersion(version: string): [core: string, suffix: string] {
  const [core = "", ...suffix] = version.split("-");
  return [core, suffix.join("-")];
}

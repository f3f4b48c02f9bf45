import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { createFetch, FetchError } from "ofetch";
import { runtime } from "#runtime";
import { Failure, messageOf } from "../../failure.ts";
import { CHECKSUMS_FILE } from "./release.ts";

const LIMIT_MS = 15 * 60_000;

const request = createFetch({ fetch: runtime.fetch as typeof fetch, defaults: { retry: 2, retryDelay: 250 } });

/** Gives one file of a release, and only if it matches the release's checksum. */
export type Download = (name: string) => Promise<Buffer>;

export async function openRelease(address: string, signal: AbortSignal): Promise<Download> {
  if (!URL.canParse(address)) {
    throw new Failure("usage", "TMCP_RELEASE_URL is not an address. Set it to the folder of a release.");
  }
  const folder = address.endsWith("/") ? address : `${address}/`;
  const checksums = (await fetchFile(new URL(CHECKSUMS_FILE, folder), signal)).toString();
  const lines = checksums.split("\n").map((line) => line.trim().split(/\s+/));
  return async (name) => {
    const expected = lines.find(([, file]) => file === name)?.[0];
    if (!expected) throw new Failure("setup", `The release has no checksum for ${name}. Nothing was changed.`);
    const bytes = await fetchFile(new URL(name, folder), signal);
    if (createHash("sha256").update(bytes).digest("hex") === expected) return bytes;
    throw new Failure("setup", `${name} does not match its checksum. Nothing was changed; try again.`);
  };
}

async function fetchFile(url: URL, signal: AbortSignal): Promise<Buffer> {
  try {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(LIMIT_MS)]);
    return Buffer.from(await request(url.href, { responseType: "arrayBuffer", signal: limited }));
  } catch (error) {
    signal.throwIfAborted();
    throw new Failure(
      "unreachable",
      `Cannot download ${url.protocol}//${url.host}${url.pathname}: ${reasonFor(error)}. Nothing was changed; check the address and the network.`,
    );
  }
}

/** A FetchError's own message repeats the address with any password in it. */
function reasonFor(error: unknown): string {
  if (!(error instanceof FetchError)) return messageOf(error);
  return error.status ? `HTTP ${error.status}` : messageOf(error.cause);
}

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import lock from "../../package-lock.json" with { type: "json" };

export const TARGETS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
] as const;
export type Target = (typeof TARGETS)[number];

const CACHE = resolve(".cache/runtimes");

export function isHost(target: Target): boolean {
  const isMusl = existsSync("/etc/alpine-release");
  return target === `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`;
}

/** Bun for another target, from npm. The lock file has its version and digest, as an optional dependency of Bun. */
export function runtimeFor(target: Target): string {
  const name = `@oven/bun-${target.replace("arm64", "aarch64")}`;
  const locked = (lock.packages as Record<string, { version?: string; integrity?: string }>)[`node_modules/${name}`];
  if (locked?.version !== Bun.version) throw new Error(`package-lock.json has no ${name} ${Bun.version}. Run npm ci.`);
  const path = join(CACHE, `bun-${Bun.version}-${target}`);
  if (existsSync(path)) return path;

  mkdirSync(CACHE, { recursive: true });
  const stage = mkdtempSync(`${path}.`);
  try {
    const pack = ["pack", "--loglevel=error", "--prefer-offline", "--pack-destination", stage];
    const printed = execFileSync("npm", [...pack, `${name}@${Bun.version}`], { encoding: "utf8" });
    const tarball = join(stage, printed.trim());
    const digest = `sha512-${createHash("sha512").update(readFileSync(tarball)).digest("base64")}`;
    if (digest !== locked.integrity) throw new Error(`${name} does not match its digest in package-lock.json.`);
    execFileSync("tar", ["-xzf", tarball, "-C", stage, "package/bin/bun"]);
    renameSync(join(stage, "package/bin/bun"), path);
    return path;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

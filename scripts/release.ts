// Builds every role for every target, with checksums and installers. docs/install.md has the flags.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { archiveName, CHECKSUMS_FILE, type Stamp, VERSION_FILE } from "../src/dev/upgrade/release.ts";
import { VERSION } from "../src/version.ts";
import { compile, ROLES, type Role } from "./compile.ts";
import { archive } from "./release/archive.ts";
import { writeInstallers } from "./release/installers.ts";
import { isHost, runtimeFor, TARGETS, type Target } from "./release/targets.ts";

const MB = 1_000_000;
const LARGEST_AGENT_ARCHIVE = 45 * MB;
const DEFAULT_FOLDER = "dist/release";

const { values, positionals } = parseArgs({
  options: { out: { type: "string", default: DEFAULT_FOLDER }, "upgrade-url": { type: "string" } },
  allowPositionals: true,
});
const folder = values.out;
const releaseUrl = process.env.TMCP_RELEASE_URL ?? "";

function chosenTargets(): Target[] {
  const unknown = positionals.find((word) => !TARGETS.some((target) => target === word));
  if (unknown) throw new Error(`Unknown target ${unknown}. The targets are ${TARGETS.join(", ")}.`);
  return TARGETS.filter((target) => positionals.length === 0 || positionals.includes(target));
}

function buildExecutable(role: Role, target: Target, path: string): Promise<void> {
  const stamp: Stamp = { url: values["upgrade-url"] ?? releaseUrl, target };
  const define = { RELEASE_STAMP: JSON.stringify(JSON.stringify(stamp)) };
  const cross = isHost(target) ? undefined : { target: `bun-${target}`, executablePath: runtimeFor(target) };
  return compile(`bin/${role}.ts`, path, target === "linux-x64" && isHost(target) ? "aot" : "bytecode", {
    define,
    cross,
  });
}

async function buildArchive(role: Role, target: Target, stage: string): Promise<void> {
  const executable = join(stage, role);
  await buildExecutable(role, target, executable);
  const name = archiveName(role, target);
  const bytes = archive([
    { name: role, mode: 0o755, content: readFileSync(executable) },
    { name: "LICENSE", mode: 0o644, content: readFileSync("LICENSE") },
  ]);
  const size = `${(bytes.length / MB).toFixed(1)} MB`;
  if (role === "tmcp" && bytes.length > LARGEST_AGENT_ARCHIVE) {
    throw new Error(`${name} has ${size}; the limit is ${LARGEST_AGENT_ARCHIVE / MB} MB.`);
  }
  writeFileSync(join(folder, name), bytes);
  console.log(`${name.padEnd(36)}${size}`);
}

function checksumLine(name: string): string {
  const bytes = readFileSync(join(folder, name));
  return `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`;
}

const targets = chosenTargets();
if (folder === DEFAULT_FOLDER) rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
if (readdirSync(folder).length > 0) throw new Error(`${folder} is not empty.`);
const stage = mkdtempSync(join(tmpdir(), "tmcp-release-"));
try {
  for (const target of targets) for (const role of ROLES) await buildArchive(role, target, stage);
} finally {
  rmSync(stage, { recursive: true });
}
writeInstallers(folder, releaseUrl);
writeFileSync(join(folder, VERSION_FILE), `${VERSION}\n`);
writeFileSync(join(folder, CHECKSUMS_FILE), readdirSync(folder).sort().map(checksumLine).join(""));

console.log(`released ${VERSION} in ${folder}`);
if (!releaseUrl) console.warn("No address is stamped in, so the installers and upgrade will need TMCP_RELEASE_URL.");
if (targets.includes("linux-x64") && !isHost("linux-x64")) {
  console.warn("linux-x64 is the slower bytecode build, because --aot builds only for the machine that it runs on.");
}

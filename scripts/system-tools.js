// Installs the programs that the tests need and this machine lacks. What it cannot install, the tests skip.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../test/support/executables.js";
import { has } from "../test/support/tools.js";

/** Each program or file, with the Debian and Ubuntu package that has it. */
const APT_PACKAGES = {
  busybox: "busybox-static",
  curl: "curl",
  fish: "fish",
  gcc: "gcc",
  git: "git",
  jq: "jq",
  nginx: "nginx",
  openssl: "openssl",
  ps: "procps",
  "qemu-aarch64": "qemu-user",
  shellcheck: "shellcheck",
  strace: "strace",
  wget: "wget",
  zsh: "zsh",
  "/usr/aarch64-linux-gnu/lib/libc.so.6": "libc6-arm64-cross",
  [`/lib/ld-musl-${process.arch === "arm64" ? "aarch64" : "x86_64"}.so.1`]: "musl",
};

const succeeds = ([file, ...args]) => spawnSync(file, args, { stdio: ["ignore", "ignore", "inherit"] }).status === 0;

const missingPackages = () => Object.entries(APT_PACKAGES).flatMap(([tool, name]) => (has(tool) ? [] : [name]));

/** Says why not, if it fails. */
function installWithApt(packages) {
  if (!has("apt-get")) return "this system has no apt-get";
  const asRoot = process.getuid() === 0 ? [] : ["sudo", "-n"];
  if (!succeeds([...asRoot, "true"])) return "that needs root, or sudo without a password";
  console.log(`installing ${packages.join(", ")}`);
  const apt = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  const install = (names) => succeeds([...apt, "install", "-y", "--no-install-recommends", ...names]);
  succeeds([...apt, "update"]);
  // One package that this distribution lacks must not cost us the others.
  if (!install(packages)) for (const name of packages) install([name]);
  return missingPackages().length > 0 ? "apt-get failed" : undefined;
}

function installActionlint() {
  if (!has("micromamba")) return "it comes from conda-forge, and micromamba is not installed";
  console.log("installing actionlint");
  const cache = join(REPOSITORY, ".cache");
  const prefix = join(cache, "actionlint");
  for (const leftover of [prefix, join(cache, "bin/actionlint")]) rmSync(leftover, { recursive: true, force: true });
  if (!succeeds(["micromamba", "create", "--yes", "--quiet", "-p", prefix, "-c", "conda-forge", "actionlint"])) {
    return "micromamba failed";
  }
  mkdirSync(join(cache, "bin"), { recursive: true });
  symlinkSync("../actionlint/bin/actionlint", join(cache, "bin/actionlint"));
  return undefined;
}

function report(names, reason) {
  if (reason) console.warn(`Cannot install ${names.join(", ")}: ${reason}. The tests concerned will be skipped.`);
}

if (missingPackages().length > 0) {
  const reason = installWithApt(missingPackages());
  report(missingPackages(), reason);
}
if (!has("actionlint")) report(["actionlint"], installActionlint());

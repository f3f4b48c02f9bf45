import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installedBin, REPOSITORY, run } from "../support/executables.js";
import { fails, ok } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { needs, pathOf } from "../support/tools.js";
import { HOST, packRelease, ROLES, runInstaller, serve, snapshot, standIns } from "./support.js";

const INSTALLERS = ["install.sh", "install-dev.sh"];
const BASIC_TOOLS = ["uname", "id", "mkdir", "mktemp", "chmod", "mv", "rm", "tar", "gzip"];

/** Runs `body` with version 2.0.0 on a server, and version 1.0.0 installed. */
async function withOldInstall(body, executables = standIns("2.0.0")) {
  const site = await serve(await packRelease(executables));
  const folder = scratch(standIns("1.0.0"));
  const install = (name, options) => runInstaller(name, { url: site.url, folder, ...options });
  try {
    await body({ site, folder, install, before: snapshot(folder) });
  } finally {
    site.close();
  }
}

const versionIn = async (folder, role = "tmcp") => ok(await run([join(folder, role), "--version"])).trim();

function pathWith(tools, scripts = {}) {
  const folder = scratch();
  for (const tool of tools.filter((name) => !(name in scripts))) symlinkSync(pathOf(tool), join(folder, tool));
  for (const [name, body] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

test("the top-level installers are what their source generates", async () => {
  const folder = scratch();
  ok(await run([installedBin("bun"), "scripts/release/installers.ts", folder], { cwd: REPOSITORY }));
  for (const name of INSTALLERS) {
    const [kept, generated] = [REPOSITORY, folder].map((parent) => readFileSync(join(parent, name), "utf8"));
    assert.equal(kept, generated, "run: bun scripts/release/installers.ts");
  }
});

test("the installers are clean under shellcheck", needs("shellcheck"), async () => {
  const { code, stdout } = await run([pathOf("shellcheck"), "--shell=sh", ...INSTALLERS], { cwd: REPOSITORY });
  assert.equal(code, 0, stdout);
});

test("the workflows are clean under actionlint", needs("actionlint"), async () => {
  const workflows = ["ci", "release"].map((name) => `.github/workflows/${name}.yml`);
  const { code, stdout, stderr } = await run([pathOf("actionlint"), ...workflows], { cwd: REPOSITORY });
  assert.equal(code, 0, stdout + stderr);
});

test("install.sh installs only tmcp, and install-dev.sh all three", () =>
  withOldInstall(async ({ install }) => {
    const folder = join(scratch(), "it's a/new folder");
    assert.match(ok(await install("install.sh", { folder })), /Installed tmcp 2\.0\.0 .*\n.*not pinned/);
    assert.deepEqual(readdirSync(folder), ["tmcp"]);
    assert.equal(statSync(join(folder, "tmcp")).mode & 0o7777, 0o755);
    ok(await install("install-dev.sh", { folder }));
    assert.deepEqual(readdirSync(folder).sort(), ROLES.toSorted());
    for (const role of ROLES) assert.equal(await versionIn(folder, role), `${role} 2.0.0`);
  }));

test("the old file is replaced, not written over", () =>
  withOldInstall(async ({ folder, install }) => {
    const { ino } = statSync(join(folder, "tmcp"));
    ok(await install("install.sh"));
    assert.notEqual(statSync(join(folder, "tmcp")).ino, ino);
    assert.equal(await versionIn(folder), "tmcp 2.0.0");
  }));

const LAST_ARCHIVE = `tmcp-codex-${HOST}.tar.gz`;
for (const [fault, replaced, message] of [
  ["a damaged archive", { [LAST_ARCHIVE]: "damaged" }, /does not match its checksum/],
  ["a missing archive", { [LAST_ARCHIVE]: null }, /Cannot download .*tmcp-codex/],
  ["missing checksums", { SHA256SUMS: null }, /Cannot download .*SHA256SUMS/],
  ["empty checksums", { SHA256SUMS: "" }, /no checksum for/],
]) {
  test(`${fault} leaves every installed file as it was`, () =>
    withOldInstall(async ({ site, folder, install, before }) => {
      site.replaced = replaced;
      fails(await install("install-dev.sh"), 1, message);
      assert.deepEqual(snapshot(folder), before);
    }));
}

test("an executable that does not run here replaces nothing", () =>
  withOldInstall(
    async ({ folder, install, before }) => {
      fails(await install("install.sh"), 1, /does not run here.*too old/);
      assert.deepEqual(snapshot(folder), before);
    },
    { tmcp: "#!/bin/sh\necho libc is too old >&2; exit 1\n" },
  ));

for (const name of INSTALLERS) {
  test(`${name} does nothing when it is cut off at any line or in its last lines`, () =>
    withOldInstall(async ({ site, folder, install, before }) => {
      const script = readFileSync(join(REPOSITORY, name), "latin1");
      const lineEnds = Array.from(script.trimEnd().matchAll(/\n/g), ({ index }) => index + 1);
      const lastBytes = Array.from({ length: 40 }, (_, back) => script.length - 2 - back);
      for (const length of [...lineEnds, ...lastBytes]) await install(name, { input: script.slice(0, length) });
      assert.deepEqual(site.requests, []);
      assert.deepEqual(snapshot(folder), before);
      ok(await install(name, { input: script.slice(0, -1) }));
      assert.equal(await versionIn(folder), "tmcp 2.0.0");
    }));
}

test("each platform asks for its own archive, and an unknown one is refused by name", needs("curl"), () =>
  withOldInstall(async ({ site, install }) => {
    const on = (system, machine) => {
      const uname = `[ "$1" = -s ] && echo ${system} || echo ${machine}`;
      return install("install.sh", { env: { PATH: `${pathWith([], { uname })}:${process.env.PATH}` } });
    };
    await on("Darwin", "arm64");
    assert.equal(site.requests.at(-1), "/tmcp-darwin-arm64.tar.gz");
    await on("Linux", "aarch64");
    assert.equal(site.requests.at(-1), "/tmcp-linux-arm64.tar.gz");
    fails(await on("FreeBSD", "amd64"), 1, /no build for FreeBSD on amd64/);
    fails(await on("Linux", "riscv64"), 1, /no build for Linux on riscv64/);
  }),
);

test("wget and shasum will do, but no way to verify will not", needs("wget", "shasum"), () =>
  withOldInstall(async ({ site, folder, install, before }) => {
    const only = (...tools) => install("install.sh", { env: { PATH: pathWith([...BASIC_TOOLS, ...tools]) } });
    fails(await only("wget"), 1, /needs sha256sum or shasum/);
    fails(await only("shasum"), 1, /needs curl or wget/);
    site.replaced = { [`tmcp-${HOST}.tar.gz`]: "damaged" };
    fails(await only("wget", "shasum"), 1, /does not match its checksum/);
    assert.deepEqual(snapshot(folder), before);
    site.replaced = {};
    ok(await only("wget", "shasum"));
    assert.equal(await versionIn(folder), "tmcp 2.0.0");
  }),
);

test("a user's default folder is ~/.local/bin, with advice on PATH", () =>
  withOldInstall(async ({ install }) => {
    const HOME = scratch();
    const folder = join(HOME, ".local/bin");
    const PATH = `${pathWith([], { id: "echo 1000" })}:${process.env.PATH}`;
    const asUser = (env) => install("install.sh", { folder: "", env: { HOME, PATH, ...env } });
    assert.match((await asUser()).stderr, /\.local\/bin is not on PATH/);
    assert.equal(await versionIn(folder), "tmcp 2.0.0");
    assert.equal((await asUser({ PATH: `${folder}:${PATH}` })).stderr, "");
    const other = pathWith([], { tmcp: "true" });
    assert.match((await asUser({ PATH: `${other}:${folder}:${PATH}` })).stderr, /comes first on PATH and hides/);
    const GITHUB_PATH = join(HOME, "github-path");
    ok(await asUser({ GITHUB_PATH }));
    assert.equal(readFileSync(GITHUB_PATH, "utf8"), `${folder}\n`);
  }));

test("mistakes in how it is run are named", () =>
  withOldInstall(async ({ folder, install, before }) => {
    fails(await install("install.sh", { url: "" }), 1, /Set TMCP_RELEASE_URL/);
    for (const args of [["--force"], ["--manifest"], ["--manifest", ""], ["a", "b"]]) {
      fails(await install("install.sh", { args }), 1, /takes --manifest FILE/);
    }
    fails(await install("install-dev.sh", { args: ["--manifest", "a"] }), 1, /takes only --help/);
    fails(await install("install.sh", { folder: join(folder, "tmcp/bin") }), 1, /Cannot write to/);
    assert.match(ok(await install("install.sh", { args: ["--help"] })), /--manifest FILE/);
    assert.deepEqual(snapshot(folder), before);
    const blocked = scratch();
    mkdirSync(join(blocked, "tmcp"));
    fails(await install("install.sh", { folder: blocked }), 1, /tmcp is a folder/);
  }));

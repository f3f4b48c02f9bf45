import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { run } from "../support/executables.js";
import { createProject, fails, ok, rawHttp } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { needs } from "../support/tools.js";
import { inspectMachO } from "./mach-o.js";
import * as roots from "./minimal-root.js";
import { buildRelease, HOST, once, ROLES, serve, sha256, snapshot, VERSION } from "./support.js";

const TARGETS = ["linux-x64", "linux-arm64", "linux-x64-musl", "linux-arm64-musl", "darwin-x64", "darwin-arm64"];
const ARM64_LIBRARIES = "/usr/aarch64-linux-gnu";
const CALLS = "tmcp call local__echo --format text && tmcp call remote__echo a=1 --format text";
const ANSWERS = /^through a real pipe\n\{"a":"?1"?\}\n$/;

const site = await serve();
const remote = await rawHttp();
after(() => Promise.all([site.close(), remote.stop()]));

/** The whole release, with the address of `site` stamped in. */
const release = once(async () => {
  site.folder = await buildRelease(["--upgrade-url", `${site.url}/latest`], `${site.url}/this`);
  return site.folder;
});

async function extract(role, target) {
  const folder = scratch();
  ok(await run(["tar", "-xzf", join(await release(), `${role}-${target}.tar.gz`)], { cwd: folder }));
  assert.deepEqual(readdirSync(folder).sort(), ["LICENSE", role]);
  return join(folder, role);
}

const obstacle = await roots.obstacle();
const needsRoots = (...tools) => (obstacle ? { skip: obstacle } : needs("chroot", ...tools));

test("a release has an archive for each role and target, and a checksum for every file", async () => {
  const folder = await release();
  const archives = TARGETS.flatMap((target) => ROLES.map((role) => `${role}-${target}.tar.gz`));
  const files = [...archives, "install.sh", "install-dev.sh", "VERSION"].sort();
  assert.deepEqual(readdirSync(folder).sort(), [...files, "SHA256SUMS"].sort());
  const sums = files.map((name) => `${sha256(readFileSync(join(folder, name)))}  ${name}\n`);
  assert.equal(readFileSync(join(folder, "SHA256SUMS"), "utf8"), sums.join(""));
  for (const target of TARGETS) assert.ok(statSync(join(folder, `tmcp-${target}.tar.gz`)).size <= 45e6, target);
});

test("curl | sh in a minimal root installs a tmcp that makes calls", needsRoots("curl"), async () => {
  await release();
  const root = await roots.glibcRoot(roots.shellProject(remote.url));
  const install = (env) => roots.runInRoot(root, `curl -fsSL ${site.url}/install.sh | sh`, env);
  assert.match(ok(await install()), /\(linux-x64\) as \/usr\/local\/bin\/tmcp\nPinned it to the project \/work/);
  assert.equal(site.requests.at(-1), "/this/tmcp-linux-x64.tar.gz");
  assert.match(ok(await roots.runInRoot(root, CALLS)), ANSWERS);

  const before = snapshot(join(root, "usr/local/bin"));
  const [archive, script] = ["tmcp-linux-x64.tar.gz", "install.sh"].map((name) =>
    readFileSync(join(site.folder, name)),
  );
  archive[archive.length >> 1] ^= 1;
  try {
    site.replaced = { "tmcp-linux-x64.tar.gz": archive };
    fails(await install({ TMCP_RELEASE_URL: `${site.url}/mirror/` }), 1, /does not match its checksum/);
    assert.equal(site.requests.at(-1), "/mirror/tmcp-linux-x64.tar.gz");
    site.replaced = { "install.sh": script.subarray(0, -2) };
    fails(await install(), 2, /syntax error/);
  } finally {
    site.replaced = {};
  }
  assert.deepEqual(snapshot(join(root, "usr/local/bin")), before);
  assert.match(ok(await roots.runInRoot(root, CALLS)), ANSWERS);
});

test(
  "a musl root gets the musl build, which calls once it has libstdc++",
  needsRoots("gcc", roots.MUSL_LOADER),
  async () => {
    await release();
    const root = roots.muslRoot(roots.shellProject(remote.url));
    const install = () => roots.runInRoot(root, `wget -q -O - ${site.url}/install.sh | sh`);
    fails(await install(), 1, /apk add libstdc\+\+/);
    await roots.addLibstdcxx(root);
    assert.match(ok(await install()), /\(linux-x64-musl\)/);
    assert.match(ok(await roots.runInRoot(root, CALLS)), ANSWERS);
  },
);

test("the ARM64 build makes calls under qemu", needs("qemu-aarch64", `${ARM64_LIBRARIES}/lib/libc.so.6`), async () => {
  const TMCP = await extract("tmcp", "linux-arm64");
  const project = createProject({ files: roots.shellProject(remote.url), env: { TMCP } });
  const script = `tmcp() { qemu-aarch64 -L ${ARM64_LIBRARIES} "$TMCP" "$@"; }; ${CALLS}`;
  assert.match(ok(await project.sh(script)), ANSWERS);
});

test("the ARM64 musl build is for that processor and that libc", async () => {
  const bytes = readFileSync(await extract("tmcp", "linux-arm64-musl"));
  const EM_AARCH64 = 183;
  assert.equal(bytes.readUInt16LE(18), EM_AARCH64);
  assert.ok(bytes.subarray(0, 4096).includes("/lib/ld-musl-aarch64.so.1"));
});

for (const cpu of ["x64", "arm64"]) {
  test(`the macOS ${cpu} files are Mach-O executables whose ad hoc signature matches every page`, async () => {
    for (const role of ROLES) {
      const bytes = readFileSync(await extract(role, `darwin-${cpu}`));
      const signature = { isAdHoc: true, coversAll: true, wrongPages: [] };
      assert.deepEqual(inspectMachO(bytes), { isExecutable: true, cpu, signatures: [signature] });
      if (role !== "tmcp") continue;
      assert.ok(!bytes.includes("\0BUN_OPTIONS\0"), "it is sealed");
      bytes[1_000_000] ^= 1;
      assert.equal(inspectMachO(bytes).signatures[0].wrongPages.length, 1, "a changed byte is noticed");
    }
  });
}

test("the released commands take nothing from BUN_OPTIONS, and upgrade from the stamped address", async () => {
  await release();
  const folder = scratch();
  const env = { PATH: process.env.PATH, TMCP_INSTALL_DIR: folder };
  ok(await run(["sh", join(site.folder, "install-dev.sh")], { env }));
  const upgrade = (...args) => run([join(folder, "tmcp-dev"), "upgrade", ...args], { env });
  assert.equal(ok(await upgrade()), `tmcp-dev ${VERSION} is up to date.\n`);
  const before = snapshot(folder);
  const { ino } = statSync(join(folder, "tmcp-dev"));
  ok(await upgrade("--force"));
  assert.equal(site.requests.at(-1), `/latest/tmcp-dev-${HOST}.tar.gz`);
  assert.notEqual(statSync(join(folder, "tmcp-dev")).ino, ino);
  assert.deepEqual(snapshot(folder), before);
  for (const role of ROLES) {
    const result = await run([join(folder, role), "--version"], { env: { BUN_OPTIONS: "--version" } });
    assert.equal(ok(result), `${role} ${VERSION}\n`);
  }
});

import { createHash } from "node:crypto";
import { createReadStream, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { installedBin, REPOSITORY, run } from "../support/executables.js";
import { ok } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { needs } from "../support/tools.js";

export const ROLES = ["tmcp", "tmcp-dev", "tmcp-codex"];
export const HOST = `${process.platform}-${process.arch}`;
export const { version: VERSION } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
export const NOBODY = 65534;

export const needsRoot = (...tools) => (process.getuid() === 0 ? needs(...tools) : { skip: "it needs root" });

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Runs the real release script, and gives the folder that it filled. */
export async function buildRelease(args, url = "") {
  const folder = scratch();
  const env = { ...process.env, TMCP_RELEASE_URL: url };
  ok(await run([installedBin("bun"), "scripts/release.ts", "--out", folder, ...args], { cwd: REPOSITORY, env }));
  return folder;
}

/** A release for this machine, made with the system's tar. `executables` maps a role to its bytes or its script. */
export async function packRelease(executables, { version = VERSION, target = HOST } = {}) {
  const folder = scratch({ VERSION: `${version}\n` });
  const source = scratch(executables);
  for (const role of Object.keys(executables)) {
    const archive = join(folder, `${role}-${target}.tar.gz`);
    ok(await run(["sh", "-c", 'tar -cf - "$1" | gzip -1 >"$2"', "sh", role, archive], { cwd: source }));
  }
  const sums = readdirSync(folder).map((name) => `${sha256(readFileSync(join(folder, name)))}  ${name}\n`);
  writeFileSync(join(folder, "SHA256SUMS"), sums.join(""));
  return folder;
}

/** Scripts that answer as the executables do, for tests of what happens around them. */
export function standIns(version) {
  const script = (role) => `#!/bin/sh\n[ -n "$TMCP_INTERNAL" ] || echo ${role} ${version}\n`;
  return Object.fromEntries(ROLES.map((role) => [role, script(role)]));
}

/** Serves `site.folder` on loopback. `site.replaced` maps a file's name to other bytes, or to null for a 404. */
export async function serve(folder, tls) {
  const site = { folder, replaced: {}, requests: [] };
  const respond = (request, response) => {
    const name = basename(request.url);
    const path = join(site.folder, name);
    site.requests.push(request.url);
    if (site.replaced[name] === null || !existsSync(path)) response.writeHead(404).end();
    else if (name in site.replaced) response.end(site.replaced[name]);
    else createReadStream(path).pipe(response);
  };
  const server = tls ? createTlsServer(tls, respond) : createServer(respond);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  site.close = () => {
    server.closeAllConnections();
    server.close();
  };
  return site;
}

/** Pipes a top-level installer into sh, as `curl … | sh` does. */
export function runInstaller(name, { url, folder, cwd = scratch(), args = [], env = {}, ...options }) {
  const settings = { PATH: process.env.PATH, TMPDIR: tmpdir(), TMCP_RELEASE_URL: url, TMCP_INSTALL_DIR: folder };
  const input = readFileSync(join(REPOSITORY, name));
  return run(["/bin/sh", "-s", "--", ...args], { input, cwd, env: { ...settings, ...env }, ...options });
}

/** Every entry of a folder with its digest, to show that nothing has changed or been left behind. */
export function snapshot(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .map((entry) => `${entry.name} ${entry.isFile() ? sha256(readFileSync(join(folder, entry.name))) : "folder"}`)
    .sort();
}

/** Under Bun, `before` and `after` have a short time limit, so set-up happens in the first test that needs it. */
export function once(create) {
  let created;
  return () => {
    created ??= create();
    return created;
  };
}

import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "../support/executables.js";
import { ok } from "../support/project.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { has, pathOf } from "../support/tools.js";

export const MUSL_LOADER = "/lib/ld-musl-x86_64.so.1";
const LIBSTDCXX = "/usr/lib/x86_64-linux-gnu/libstdc++.so.6";
const APPLETS = "sh uname id mkdir mktemp chmod chown mv rm ls cat tar gzip sha256sum wget sed".split(" ");

/** A stdio MCP server for a root that has only a shell. */
const SHELL_SERVER = `while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\\("[^"]*"\\|[0-9]*\\).*/\\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
    *'"tools/call"'*) [ -p /proc/self/fd/0 ] && result='{"content":[{"type":"text","text":"through a real pipe"}]}' ;;
    *) continue ;;
  esac
  echo "{\\"jsonrpc\\":\\"2.0\\",\\"id\\":$id,\\"result\\":$result}"
done
`;

/** The files of a project with that server as `local__echo`, and a remote one as `remote__echo`. */
export function shellProject(url) {
  const mcpServers = {
    local: { command: "sh", args: ["server.sh"], protocolVersion: "2025-11-25" },
    remote: { url },
  };
  const tools = Object.keys(mcpServers).map((server) => [`${server}__echo`, { enabled: true, server, name: "echo" }]);
  const manifest = { version: 1, mcpServers, mcpTools: Object.fromEntries(tools) };
  return { "server.sh": SHELL_SERVER, "terminal-mcp/tools.json": manifest };
}

const copyInto = (root, path, target = path) => cpSync(path, join(root, target), { dereference: true });

async function librariesOf(program) {
  const { stdout } = await run(["ldd", program]);
  return stdout.match(/\/\S+(?= \(0x)/g) ?? [];
}

function busyboxRoot(files) {
  const root = scratch();
  for (const folder of ["bin", "dev", "proc", "tmp", "root"]) mkdirSync(join(root, folder));
  writeFiles(join(root, "work"), files);
  copyInto(root, pathOf("busybox"), "bin/busybox");
  for (const applet of APPLETS) symlinkSync("busybox", join(root, "bin", applet));
  return root;
}

/** BusyBox, curl and glibc, with `files` in /work. */
export async function glibcRoot(files) {
  const root = busyboxRoot(files);
  copyInto(root, pathOf("curl"), "bin/curl");
  for (const library of await librariesOf(pathOf("curl"))) copyInto(root, library);
  for (const name of ["libpthread.so.0", "libdl.so.2", "libm.so.6"]) copyInto(root, `/lib/x86_64-linux-gnu/${name}`);
  return root;
}

/** A static BusyBox and musl, with `files` in /work. */
export function muslRoot(files) {
  const root = busyboxRoot(files);
  copyInto(root, MUSL_LOADER);
  return root;
}

/**
 * Stands for `apk add libstdc++`. Debian builds that library only for glibc, so an empty definition is given for each
 * glibc extension that it names, in a library with the name of glibc's loader, on which it depends.
 */
export async function addLibstdcxx(root) {
  const folder = join(root, "usr/lib");
  copyInto(root, LIBSTDCXX, "usr/lib/libstdc++.so.6");
  copyInto(root, "/lib/x86_64-linux-gnu/libgcc_s.so.1", "usr/lib/libgcc_s.so.1");
  const { stderr } = await run([MUSL_LOADER, "--library-path", folder, "--list", join(folder, "libstdc++.so.6")]);
  const missing = new Set(stderr.match(/\w+(?=: symbol not found)/g));
  const isData = (name) => ["__libc_single_threaded", "__cpu_model"].includes(name);
  const source = [...missing].map((name) => (isData(name) ? `char ${name}[64];` : `int ${name}() { return 0; }`));
  const compile = ["gcc", "-shared", "-fPIC", "-nostdlib", "-w", "-xc", "-", "-o", "ld-linux-x86-64.so.2"];
  ok(await run(compile, { cwd: folder, input: source.join("\n") }));
}

const UNSHARE = ["unshare", "--mount", ...(process.getuid() === 0 ? [] : ["--map-root-user"])];

/** Why this machine cannot make and enter these roots, if it cannot. */
export async function obstacle() {
  if (process.platform !== "linux" || process.arch !== "x64") return "it needs Linux x64";
  if (!has("unshare") || (await run([...UNSHARE, "true"])).code !== 0) return "it needs root or user namespaces";
  if (!has("busybox") || (await librariesOf(pathOf("busybox"))).length > 0) return "busybox-static is not installed";
  return undefined;
}

/** Runs a script in /work as root of that folder. The mounts exist only in the script's own namespace. */
export function runInRoot(root, script, env = {}) {
  const enter = `for name in dev proc; do mount --rbind /$name "$1/$name" || exit; done; root=$1; shift
    exec env -i "$@" ${pathOf("chroot")} "$root" /bin/sh -c "cd /work && $SCRIPT"`;
  const variables = Object.entries({ PATH: "/usr/local/bin:/bin", HOME: "/root", TMCP_KEEP_ALIVE: "0", ...env });
  const settings = variables.map(([name, value]) => `${name}=${value}`);
  return run([...UNSHARE, "sh", "-c", enter, "sh", root, ...settings], { env: { ...process.env, SCRIPT: script } });
}

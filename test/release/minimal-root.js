import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../support/executables.js";
import { ok } from "../support/project.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { pathOf } from "../support/tools.js";

export const MUSL_LOADER = "/lib/ld-musl-x86_64.so.1";
export const LIBSTDCXX = "/usr/lib/x86_64-linux-gnu/libstdc++.so.6";
const GLIBC_LOADER = "/lib64/ld-linux-x86-64.so.2";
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

function emptyRoot(files) {
  const root = scratch();
  for (const folder of ["bin", "dev", "proc", "tmp", "root"]) mkdirSync(join(root, folder));
  writeFiles(join(root, "work"), files);
  return root;
}

/** BusyBox, curl and glibc, with `files` in /work. */
export async function glibcRoot(files) {
  const root = emptyRoot(files);
  for (const name of ["busybox", "curl"]) {
    copyInto(root, pathOf(name), `bin/${name}`);
    for (const library of await librariesOf(pathOf(name))) copyInto(root, library);
  }
  for (const name of ["libpthread.so.0", "libdl.so.2", "libm.so.6"]) copyInto(root, `/lib/x86_64-linux-gnu/${name}`);
  for (const applet of APPLETS) symlinkSync("busybox", join(root, "bin", applet));
  return root;
}

/** musl as the only system libc. Debian's BusyBox needs glibc, so it gets a private copy that nothing else finds. */
export async function muslRoot(files) {
  const root = emptyRoot(files);
  copyInto(root, MUSL_LOADER);
  copyInto(root, pathOf("busybox"), "busybox/busybox");
  for (const library of await librariesOf(pathOf("busybox"))) {
    copyInto(root, library, join("busybox", library.split("/").at(-1)));
  }
  const start = `/busybox/${GLIBC_LOADER.split("/").at(-1)} --library-path /busybox /busybox/busybox`;
  // A script cannot be its own interpreter, so `sh` is a few lines of C that need no libc.
  writeFileSync(join(root, "tmp/sh.c"), launcherSource([...start.split(" "), "sh"]));
  ok(await run(["gcc", "-static", "-nostdlib", "-fno-stack-protector", "-o", "bin/sh", "tmp/sh.c"], { cwd: root }));
  for (const applet of APPLETS.filter((name) => name !== "sh")) {
    writeFileSync(join(root, "bin", applet), `#!/bin/sh\nexec ${start} ${applet} "$@"\n`, { mode: 0o755 });
  }
  return root;
}

const launcherSource = (argv) => `
asm(".globl _start; _start: mov %rsp, %rdi; and $-16, %rsp; call launch");
char *args[64] = { ${argv.map((word) => JSON.stringify(word)).join(", ")} };
void launch(char **stack) {
  long count = (long) stack[0];
  for (int i = 1; i < count; i++) args[${argv.length - 1} + i] = stack[1 + i];
  asm volatile("syscall" : : "a"(59), "D"(args[0]), "S"(args), "d"(stack + count + 2) : "memory");
}`;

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

export const canEnterRoots = async () => (await run([...UNSHARE, "true"]).catch(() => ({}))).code === 0;

/** Runs a script in /work as root of that folder. The mounts exist only in the script's own namespace. */
export function runInRoot(root, script, env = {}) {
  const enter = `for name in dev proc; do mount --rbind /$name "$1/$name" || exit; done; root=$1; shift
    exec env -i "$@" ${pathOf("chroot")} "$root" /bin/sh -c "cd /work && $SCRIPT"`;
  const variables = Object.entries({ PATH: "/usr/local/bin:/bin", HOME: "/root", TMCP_KEEP_ALIVE: "0", ...env });
  const settings = variables.map(([name, value]) => `${name}=${value}`);
  return run([...UNSHARE, "sh", "-c", enter, "sh", root, ...settings], { env: { ...process.env, SCRIPT: script } });
}

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime } from "#runtime";
import { command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import { findPin } from "../../manifest/pin.ts";
import { VERSION } from "../../version.ts";
import { createMessages } from "../messages.ts";
import { openRelease } from "../upgrade/download.ts";
import { archiveName, isNewer, readStamp, VERSION_FILE } from "../upgrade/release.ts";
import { replaceExecutables } from "../upgrade/replace.ts";
import { unpack } from "../upgrade/unpack.ts";

export const upgrade = command({
  description: "Replace the installed executables with the latest release",
  args: {
    check: { type: "boolean", description: "Only say whether there is a newer release" },
    force: { type: "boolean", description: "Install the release even if it is not newer" },
  },
  examples: ["tmcp-dev upgrade", "tmcp-dev upgrade --check"],
  async run({ args, terminal, signal }) {
    const executable = ownExecutable();
    const { url, target } = readStamp();
    const address = process.env.TMCP_RELEASE_URL || url;
    if (!address) {
      throw new Failure("setup", "This build has no release address. Set TMCP_RELEASE_URL to the folder of a release.");
    }
    const download = await openRelease(address, signal);
    const offered = (await download(VERSION_FILE)).toString().trim();
    if (!isNewer(offered, VERSION) && (args.check || !args.force)) {
      const older = offered === VERSION ? "" : ` The release is ${offered}; --force installs it.`;
      return terminal.print(`tmcp-dev ${VERSION} is up to date.${older}`);
    }
    if (args.check) return terminal.print(`${offered} is available; this is ${VERSION}. Run tmcp-dev upgrade.`);

    const messages = createMessages(terminal);
    const paths = installedRoles(executable);
    await replaceExecutables(paths, async (role) => {
      messages.start(`downloading ${archiveName(role, target)}`);
      return unpack(await download(archiveName(role, target)), role);
    });
    await terminal.print(`Installed ${offered} of ${[...paths.keys()].join(", ")} in ${dirname(executable)}.`);
    const pin = findPin(executable);
    if (pin) messages.info(`tmcp keeps its pin, ${pin}.`);
  },
});

function ownExecutable(): string {
  if (runtime.executable) return runtime.executable;
  const advice = process.versions.deno
    ? "runs under Deno. Update the checkout that you installed it from, and run npm ci and deno install again"
    : "runs from a package. Upgrade it as you installed it: npm install -g, with the newer tarball or git URL";
  throw new Failure("setup", `upgrade replaces standalone executables, and this tmcp-dev ${advice}.`);
}

/** tmcp-dev comes last, so that an upgrade that stops half-way is still due. */
function installedRoles(executable: string): Map<string, string> {
  const siblings = ["tmcp", "tmcp-codex"].map((role) => [role, join(dirname(executable), role)] as const);
  return new Map([...siblings.filter(([, path]) => existsSync(path)), ["tmcp-dev", executable]]);
}

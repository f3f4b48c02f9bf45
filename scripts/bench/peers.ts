import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Job, type Place, run } from "./measure.ts";

const FOLDER = resolve(".cache/bench");
const PACKAGES = ["mcporter@0.12.3", "@apify/mcpc@0.2.6"];
const NODE_MAJOR = 24;

export interface Peers {
  mcporter(...args: string[]): Job;
  mcpc(...args: string[]): Job;
  /** Ends their daemon and sessions. */
  stop(): void;
}

/** mcporter needs a newer Node than the project does. */
function recentNode(): string | undefined {
  const own = Bun.which("node") ?? "node";
  if (Number.parseInt(execFileSync(own, ["-p", "process.versions.node"], { encoding: "utf8" }), 10) >= NODE_MAJOR)
    return own;
  const fetched = join(FOLDER, "node/bin/node");
  if (!existsSync(fetched) && Bun.which("micromamba")) {
    execFileSync("micromamba", [
      "create",
      "-qy",
      "-p",
      join(FOLDER, "node"),
      "-c",
      "conda-forge",
      `nodejs=${NODE_MAJOR}`,
    ]);
  }
  return existsSync(fetched) ? fetched : undefined;
}

/** Installs the peers outside the product's dependencies, and opens mcpc's sessions `@everything` and `@http`. */
export function startPeers(everything: object, url: string, place: Place): Peers | undefined {
  mkdirSync(FOLDER, { recursive: true });
  const node = recentNode();
  if (!node) {
    console.error(`The peers are left out: they need Node ${NODE_MAJOR}, or micromamba to install it.`);
    return undefined;
  }
  execFileSync("npm", ["install", "--prefix", FOLDER, "--save-exact", "--ignore-scripts", ...PACKAGES], {
    stdio: "ignore",
  });
  const config = join(place.cwd, "peers.json");
  const mcpServers = { everything: { ...everything, lifecycle: "keep-alive" }, cold: everything, http: { url } };
  writeFileSync(config, JSON.stringify({ mcpServers, imports: [] }));
  const env = { PATH: `${dirname(node)}:${place.env.PATH}`, MCPORTER_CONFIG: config };
  const command =
    (name: string) =>
    (...args: string[]): Job => ({ argv: [node, join(FOLDER, "node_modules/.bin", name), ...args], env });
  const [mcporter, mcpc] = [command("mcporter"), command("mcpc")];
  const sessions = ["everything", "http"];
  for (const name of sessions) run(mcpc("connect", `${config}:${name}`, `@${name}`), place, false);
  return {
    mcporter,
    mcpc,
    stop() {
      for (const job of [mcporter("daemon", "stop"), ...sessions.map((name) => mcpc("close", `@${name}`))])
        run(job, place, false);
    },
  };
}

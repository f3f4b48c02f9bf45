import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, run } from "../support/executables.js";
import { createProject, ok, rawStdio } from "../support/project.js";
import { scratch } from "../support/scratch.js";
import { once, packRelease, runInstaller, serve, standIns, VERSION } from "./support.js";

const release = once(() => packRelease({ ...standIns(VERSION), tmcp: readFileSync(join(REPOSITORY, "dist/tmcp")) }));

const tool = (server, name, enabled = true) => [`${server}__${name}`, { enabled, server, name }];

/** A manifest in which every server has `about`, `echo` and `headers`, and has `count` disabled. */
export function manifestFor(mcpServers) {
  const tools = Object.keys(mcpServers).flatMap((server) => [
    ...["about", "echo", "headers"].map((name) => tool(server, name)),
    tool(server, "count", false),
  ]);
  return { version: 1, mcpServers, mcpTools: Object.fromEntries(tools) };
}

/** A project, with `install` to run the real installer in it and `pinned` to run the tmcp that it installs. */
export function projectToPin({ servers = { s: rawStdio().config }, files = {} } = {}) {
  const project = createProject({ files: { "terminal-mcp/tools.json": manifestFor(servers), ...files } });
  const folder = scratch();
  const pinned = (args, { env, ...options } = {}) =>
    run([join(folder, "tmcp"), ...args], { cwd: project.root, ...options, env: { ...project.env, ...env } });
  return {
    ...project,
    folder,
    pinPath: join(folder, "tmcp.pin"),
    secretsPath: join(folder, "tmcp.pin.secrets"),
    pinned,
    /** The data of a call that must succeed. */
    data: async (alias, options) =>
      JSON.parse(ok(await pinned(["call", alias, "--format", "data", "--max-line", "0"], options))),
    async install({ script = "install.sh", env, ...options } = {}) {
      const site = await serve(await release());
      const settings = { url: site.url, folder, cwd: project.root, env: { ...project.env, ...env }, ...options };
      return runInstaller(script, settings).finally(site.close);
    },
  };
}

export async function pinnedProject(settings, options) {
  const project = projectToPin(settings);
  ok(await project.install(options));
  return project;
}

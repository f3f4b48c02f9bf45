import { command } from "../../cli/command.ts";
import { Failure } from "../../failure.ts";
import { loadProject } from "../../manifest/project.ts";
import { HTTP_FLAGS, SERVING_FLAGS, settingsOf } from "../gateway/settings.ts";

export const serve = command({
  description: "Offer the enabled tools as one MCP server, so that a sandbox needs no credentials",
  args: {
    ...SERVING_FLAGS,
    "write-manifest": {
      type: "string",
      valueHint: "dir|file",
      description: "Serve nothing; write the manifest for a sandbox that calls the gateway",
    },
    url: { type: "string", valueHint: "url", description: "The gateway's address, as that sandbox sees it" },
  },
  examples: [
    "tmcp-dev serve",
    "tmcp-dev serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem --allow-host tools.example.com",
    "tmcp-dev serve --write-manifest ../sandbox --url https://tools.example.com:8808/mcp",
    "tmcp-dev serve --stdio",
  ],
  async run({ args, repeated, terminal, signal }) {
    const refuseWith = (mode: string, flags: object): void => {
      const stray = Object.keys(flags).find((flag) => repeated(flag).length > 0);
      if (stray) throw new Failure("usage", `--${stray} does not go with ${mode}.`);
    };
    const { "write-manifest": target, url } = args;
    if (target !== undefined || url !== undefined) {
      if (!target || !url) throw new Failure("usage", "--write-manifest and --url go together, each with a value.");
      refuseWith("--write-manifest", SERVING_FLAGS);
      const { writeSandboxManifest } = await import("../gateway/sandbox-manifest.ts");
      return writeSandboxManifest(loadProject(process.cwd()), target, url, terminal);
    }
    if (args.stdio) refuseWith("--stdio", HTTP_FLAGS);
    const settings = settingsOf(args, repeated);
    const { runGateway } = await import("../gateway/run.ts");
    return runGateway(loadProject(process.cwd()), settings, terminal, signal);
  },
});

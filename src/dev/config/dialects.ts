import { join } from "node:path";
import { onThisSystem, type Places, subfolders, systemFolder, upToGitRoot } from "./places.ts";
import type { Dialect } from "./types.ts";

const SECONDS = 1000;

const editorStorage = ({ apps }: Places, path: string) => join(apps, "Code/User/globalStorage", path);
const claudeUserFile = ({ env, home }: Places) => join(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
const geminiFolder = ({ env, home }: Places) => join(env.GEMINI_CLI_HOME || home, ".gemini");
const opencodeFiles = (folder: string) => [join(folder, "opencode.jsonc"), join(folder, "opencode.json")];

export const PLAIN: Dialect = {
  name: "plain",
  files: ({ root }) => ({ project: [join(root, "mcp.json")] }),
};

/** Within a scope, an earlier row wins a name. The first three keep the order in which terminal-mcp looked. */
export const DIALECTS: Dialect[] = [
  {
    name: "cursor",
    files: ({ root, home }) => ({ project: [join(root, ".cursor/mcp.json")], user: [join(home, ".cursor/mcp.json")] }),
    path: /\/\.cursor\/mcp\.json$/,
  },
  PLAIN,
  {
    name: "claude-code",
    files: (places) => ({
      system: [join(systemFolder("claude-code", "ClaudeCode", "C:\\Program Files\\ClaudeCode"), "managed-mcp.json")],
      local: [claudeUserFile(places)],
      project: [join(places.root, ".mcp.json")],
      user: [claudeUserFile(places)],
    }),
    path: /\/(?:\.mcp|\.claude|managed-mcp)\.json$/,
    marks: ["projects", "headersHelper", "alwaysLoad"],
    timeout: { limits: "timeoutMs", unitMs: 1, ignoredBelow: 1000 },
    switchFiles: ({ root, home, env }) => ({
      project: [join(root, ".claude/settings.local.json"), join(root, ".claude/settings.json")],
      user: [join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json")],
    }),
    switches: {
      offList: ["disabledMcpServers"],
      projectOffList: ["disabledMcpjsonServers"],
      deniedRules: ["permissions", "deny"],
    },
  },
  {
    name: "vscode",
    files: ({ root, apps }) => ({
      project: [join(root, ".vscode/mcp.json")],
      user: [join(apps, "Code/User"), ...subfolders(join(apps, "Code/User/profiles"))].map((profile) =>
        join(profile, "mcp.json"),
      ),
    }),
    path: /\/(?:\.vscode|User(?:\/profiles\/[^/]+)?)\/mcp\.json$/,
    marks: ["servers", "inputs"],
    tildeInArgs: true,
    appendsPath: true,
  },
  {
    name: "codex",
    files: ({ root, home, env }) => ({
      project: [join(root, ".codex/config.toml")],
      user: [join(env.CODEX_HOME || join(home, ".codex"), "config.toml")],
    }),
    path: /\.toml$/i,
    toml: true,
    serversAt: [["mcp_servers"]],
    variables: "none",
    untypedUrl: "http",
    commandAndUrl: "refuse",
    mergesScopes: true,
  },
  {
    name: "gemini",
    files: (places) => ({
      system: [join(systemFolder("gemini-cli", "GeminiCli", "C:\\ProgramData\\gemini-cli"), "settings.json")],
      project: [join(places.root, ".gemini/settings.json")],
      user: [join(geminiFolder(places), "settings.json")],
    }),
    path: /\/(?:\.gemini|gemini-cli|GeminiCli)\/settings\.json$/,
    marks: ["httpUrl", "includeTools", "excludeTools", "trust", "excluded", "allowed"],
    serversAt: [["mcpServers"]],
    variables: "shell",
    commandAndUrl: "url",
    timeout: { limits: "timeoutMs", unitMs: 1 },
    switchFiles: (places) => ({ user: [join(geminiFolder(places), "mcp-server-enablement.json")] }),
    switches: { offList: ["mcp", "excluded"], onList: ["mcp", "allowed"], enablementMap: [] },
  },
  {
    name: "opencode",
    files: ({ root, xdg, env }) => ({
      system: opencodeFiles(systemFolder("opencode", "opencode", join(env.ProgramData ?? "", "opencode"))),
      project: upToGitRoot(root).flatMap(opencodeFiles),
      user: [...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []), ...opencodeFiles(join(xdg, "opencode"))],
    }),
    path: /\/opencode\.jsonc?$/,
    marks: ["mcp"],
    serversAt: [["mcp", "servers"], ["mcp"]],
    variables: "opencode",
    timeout: { limits: "connectTimeoutMs", unitMs: 1 },
    mergesScopes: true,
    switches: { toolMap: ["tools"] },
  },
  {
    name: "zed",
    files: ({ root, xdg, apps }) => ({
      project: [join(root, ".zed/settings.json")],
      user: [join(onThisSystem(xdg, xdg, apps), "zed/settings.json")],
    }),
    path: /\/\.?zed\/settings\.json$/i,
    marks: ["context_servers"],
    serversAt: [["context_servers"]],
    untypedUrl: "http",
    timeout: { limits: "timeoutMs", unitMs: SECONDS, defaultKey: "context_server_timeout" },
  },
  {
    name: "roo",
    files: (places) => ({
      project: [join(places.root, ".roo/mcp.json")],
      user: [editorStorage(places, "rooveterinaryinc.roo-cline/settings/mcp_settings.json")],
    }),
    path: /\/(?:\.roo\/mcp|mcp_settings)\.json$/,
    marks: ["alwaysAllow", "watchPaths"],
    commandAndUrl: "refuse",
    timeout: { limits: "timeoutMs", unitMs: SECONDS },
  },
  {
    name: "claude-desktop",
    files: ({ apps, env }) => {
      const packaged = env.LOCALAPPDATA ? subfolders(join(env.LOCALAPPDATA, "Packages"), "Claude_") : [];
      const folders = [...packaged.map((folder) => join(folder, "LocalCache/Roaming")), apps];
      return { user: folders.map((folder) => join(folder, "Claude/claude_desktop_config.json")) };
    },
    path: /\/claude_desktop_config\.json$/,
    serversAt: [["mcpServers"]],
  },
  {
    name: "windsurf",
    files: ({ home, xdg, apps }) => ({
      user: [
        join(onThisSystem(xdg, xdg, apps), "devin/mcp_config.json"),
        join(home, ".codeium/windsurf/mcp_config.json"),
      ],
    }),
    path: /\/mcp_config\.json$/,
  },
  {
    name: "cline",
    files: (places) => ({
      user: [
        places.env.CLINE_MCP_SETTINGS_PATH || join(places.home, ".cline/data/settings/cline_mcp_settings.json"),
        editorStorage(places, "saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
      ],
    }),
    path: /\/cline_mcp_settings\.json$/,
    marks: ["autoApprove", "transportType", "streamableHttp"],
    untypedUrl: "sse",
    commandAndUrl: "command",
    timeout: { limits: "timeoutMs", unitMs: SECONDS },
    oauthHoldsTokens: true,
  },
  {
    name: "copilot",
    files: ({ home, env }) => ({ user: [join(env.COPILOT_HOME || join(home, ".copilot"), "mcp-config.json")] }),
    path: /\/\.copilot\/mcp-config\.json$/,
    timeout: { limits: "timeoutMs", unitMs: 1, ignoredBelow: 1000 },
  },
  {
    name: "terminal-mcp",
    files: ({ root }) => ({ project: [join(root, "terminal-mcp/servers.json")] }),
    path: /\/terminal-mcp\/servers\.json$/,
    ignoresType: true,
    commandAndUrl: "refuse",
    isCopy: true,
  },
];

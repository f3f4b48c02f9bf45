// init, list and call on the official reference server, in a project that is thrown away afterwards.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const COMMANDS = [
  "cat .mcp.json",
  "tmcp-dev init",
  "tmcp-dev disable everything__get-env",
  "tmcp list",
  "tmcp call everything__get-sum a=2 b=40",
  `tmcp call everything__get-structured-content '{"location":"Chicago"}' --format data`,
  "tmcp call everything__trigger-long-running-operation duration=1 steps=3 --format ndjson",
];

const cwd = mkdtempSync(join(tmpdir(), "tmcp-demo-"));
const env = { ...process.env, PATH: [resolve("dist"), resolve("node_modules/.bin"), process.env.PATH].join(":") };
writeFileSync(join(cwd, ".mcp.json"), '{ "mcpServers": { "everything": { "command": "mcp-server-everything" } } }\n');
try {
  for (const command of COMMANDS) {
    console.log(`\n$ ${command}`);
    execFileSync("sh", ["-c", command], { cwd, env, stdio: "inherit" });
  }
} finally {
  execFileSync("sh", ["-c", "tmcp-dev stop everything"], { cwd, env, stdio: "ignore" });
  rmSync(cwd, { recursive: true, force: true });
}

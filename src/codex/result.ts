import type { CallToolResult } from "@modelcontextprotocol/sdk/types";
import type { IgnoredParameter } from "./argv.ts";
import type { Run } from "./run.ts";
import type { Turn } from "./turn.ts";

const TOKEN_COUNTS = ["input_tokens", "cached_input_tokens", "output_tokens"];

// Codex's events carry no error codes. The wording only selects a hint, never the outcome.
const LOGGED_OUT = /\b401 Unauthorized\b|not logged in|(log|sign) in again/i;
const LOGIN_HINT = "Codex is not logged in, or its credentials were refused. Run `codex login`, then call again.";

export function runResult(run: Run, ignored: IgnoredParameter[]): CallToolResult {
  const { turn } = run;
  const isError =
    Boolean(run.interruption) || run.returnCode !== 0 || turn.status !== "completed" || turn.isMessageLost;
  const answer = turn.message.trimEnd() || "[WARNING] codex finished its turn without a message.";
  const sections = isError ? failureSections(run) : [answer, metadataLine(turn)];
  const structuredContent = {
    ...(turn.threadId && { threadId: turn.threadId, content: turn.message }),
    ...(ignored.length > 0 && {
      ignoredParameters: ignored.map(({ name, value, serverValue }) => ({ name, value, serverValue })),
    }),
  };
  const text = [...sections, section("ignored parameters", ignored.map(describeIgnored).join("\n"))];
  return {
    content: [{ type: "text", text: text.filter(Boolean).join("\n\n") }],
    ...(Object.keys(structuredContent).length > 0 && { structuredContent }),
    isError,
  };
}

export function errorResult(message: string): CallToolResult {
  return { content: [{ type: "text", text: `[ERROR] ${message}` }], isError: true };
}

function failureSections({ argv, turn, stderr, returnCode, interruption }: Run): string[] {
  return [
    `[ERROR] codex failed${interruption ? `: ${interruption}` : ""}`,
    LOGGED_OUT.test(turn.errors.at(-1) ?? stderr) ? LOGIN_HINT : "",
    returnCode === undefined ? "" : `returncode=${returnCode}`,
    section("errors", turn.errors.join("\n")),
    section("last agent message", turn.message),
    section("stdout", turn.otherOutput),
    section("stderr", stderr),
    metadataLine(turn),
    `argv: ${JSON.stringify(argv)}`,
  ];
}

function metadataLine({ threadId = "UNKNOWN", status, usage = {} }: Turn): string {
  const counts = TOKEN_COUNTS.filter((name) => typeof usage[name] === "number").map((name) => `${name}=${usage[name]}`);
  return ["[codex]", `thread_id=${threadId}`, `status=${status ?? "UNKNOWN"}`, ...counts].join(" ");
}

function describeIgnored({ name, value, serverFlag }: IgnoredParameter): string {
  return `${name}=${JSON.stringify(value)}; this server runs with ${serverFlag}`;
}

function section(title: string, body: string): string {
  return body.trim() && `${title}:\n${body.trimEnd()}`;
}

import { runtime } from "#runtime";
import { Failure } from "../../failure.ts";
import { isObject, parseOrUndefined } from "../../json/values.ts";
import type { RemoteServer } from "../../manifest/resolve.ts";
import { readWhole } from "../../streams/message-buffer.ts";
import { ignore, unlessAborted, within } from "../../streams/waiting.ts";
import { ServerProcess } from "../server-process.ts";

const LIMIT_SECONDS = 10;

/** Runs a server's `headersHelper`, with the variables and the time limit that Claude Code gives it. */
export async function runHeadersHelper(
  { name, root, endpoint }: RemoteServer,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  if (!endpoint.helper) return {};
  const env = { ...endpoint.helper.env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: endpoint.url };
  const child = await runtime.spawnPiped(["/bin/sh", "-c", endpoint.helper.command], { cwd: root, env });
  const helper = new ServerProcess(child, ignore);
  child.endInput();
  const running = within(LIMIT_SECONDS * 1000, Promise.all([readWhole(child.stdout), child.exited]));
  const finished = await unlessAborted(running, signal).catch(ignore);
  const failed = (problem: string): Failure =>
    new Failure("auth", `The headersHelper of "${name}" ${problem}. Run it by hand to see why.`);
  if (!finished) {
    const stopped = helper.stop();
    helper.hurry();
    await stopped;
    throw failed(`did not finish within ${LIMIT_SECONDS} s`);
  }
  const [output, exit] = finished;
  // Neither its output nor its stderr is shown, because we cannot tell which parts of them are secret.
  if (exit.code !== 0) throw failed(await helper.ending());
  const headers = parseOrUndefined(output.toString());
  if (isObject(headers) && Object.values(headers).every((value) => typeof value === "string")) {
    return headers as Record<string, string>;
  }
  throw failed("did not print a JSON object of strings");
}

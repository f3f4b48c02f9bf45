import type { Outcome } from "../../cli/command.ts";
import { reportFailure } from "../../cli/run.ts";
import type { CallEvent } from "../../client/events.ts";
import { asFailure } from "../../failure.ts";
import type { Tool } from "../../manifest/types.ts";
import { type Presentation, present, presentFailure } from "../../output/present.ts";
import { OutputFailure, ReaderGone } from "../../output/sink.ts";
import type { Terminal } from "../../output/terminal.ts";

export interface PreparedCall {
  tool: Tool;
  events: AsyncIterable<CallEvent>;
}

/** Takes one call from its arguments to its output. Whatever fails on the way is reported in the call's own format. */
export async function perform(
  prepare: () => Promise<PreparedCall>,
  terminal: Terminal,
  presentation: Presentation,
): Promise<Outcome> {
  const { id } = presentation.layout;
  const speaker = id === undefined ? "tmcp" : `tmcp: id ${id}`;
  try {
    const { tool, events } = await prepare();
    if (!(await present(events, tool.alias, terminal, presentation))) return;
    terminal.warn(`${speaker}: ${tool.alias} reported an error; its result says why.`);
    return "tool_error";
  } catch (error) {
    if (error instanceof ReaderGone || error instanceof OutputFailure) throw error;
    const failure = asFailure(error);
    reportFailure(terminal, failure, speaker);
    await presentFailure(failure, terminal, presentation).catch((unwritten: unknown) => {
      if (id !== undefined) throw unwritten;
    });
    return failure.code;
  }
}

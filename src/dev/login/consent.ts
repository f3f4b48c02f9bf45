import { runtime } from "#runtime";
import { Failure } from "../../failure.ts";
import { MAX_TIMER_MS } from "../../limits.ts";
import type { Terminal } from "../../output/terminal.ts";
import { readLines } from "../../streams/lines.ts";
import { ignore, within } from "../../streams/waiting.ts";
import { createMessages } from "../messages.ts";
import { openBrowser } from "./browser.ts";
import { type RedirectListener, redirectParameters } from "./listener.ts";

export interface Prompting {
  terminal: Terminal;
  opensBrowser: boolean;
  timeoutSeconds: number;
}

/** Sends the user to the authorization page, and gives the redirect that comes first: to the listener, or pasted. */
export async function askConsent(
  page: URL,
  state: string,
  { arrived }: RedirectListener,
  { terminal, opensBrowser, timeoutSeconds }: Prompting,
): Promise<URLSearchParams> {
  // An opener would hand any other scheme to whichever program claims it.
  if (page.protocol !== "https:" && page.protocol !== "http:") {
    throw new Failure(
      "auth",
      `The server's authorization page is a ${page.protocol} address, not a web page. Tell its operator.`,
    );
  }
  const messages = createMessages(terminal);
  messages.info("Open this address to log in:");
  terminal.warn(page.href);
  const when = arrived ? "If the browser is on another machine" : "When you have agreed";
  messages.start(`Waiting. ${when}, paste the address that it ends up at here.`);
  if (opensBrowser) {
    openBrowser(page).then(
      (opened) => opened || messages.warn("No browser could be opened. Open the address yourself."),
    );
  }

  const onStray = (): void =>
    messages.warn("That is not this login's redirect. Paste the whole address, with its state.");
  const pasted = readPasted(state, onStray)
    .catch(ignore)
    .then((parameters) => parameters ?? arrived);
  const first = Promise.race(arrived ? [arrived, pasted] : [pasted]);
  const parameters = await within(Math.min(timeoutSeconds * 1000, MAX_TIMER_MS), first);
  if (parameters) return parameters;
  const problem = arrived
    ? `No redirect arrived within ${timeoutSeconds} s (--timeout allows more)`
    : "No redirect was pasted";
  throw new Failure("auth", `${problem}. Log in again; if the page did not know the client, log out first.`);
}

async function readPasted(state: string, onStray: () => void): Promise<URLSearchParams | undefined> {
  for await (const lines of readLines(runtime.stdin())) {
    for (const text of lines.map((line) => line.toString().trim()).filter(Boolean)) {
      const parameters = redirectParameters(text, state);
      if (parameters) return parameters;
      onStray();
    }
  }
  return undefined;
}

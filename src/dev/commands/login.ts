import { quote } from "shlex";
import { loginCommand } from "../../auth/refusal.ts";
import { command } from "../../cli/command.ts";
import { numberFlag } from "../../cli/flags.ts";
import { unlessAborted } from "../../streams/waiting.ts";
import { CONFIG_FLAGS } from "../config-flags.ts";
import { authorize } from "../login/authorize.ts";
import { challengeOf } from "../login/challenge.ts";
import { revoke } from "../login/revoke.ts";
import { CLIENT_FLAGS, loginSettings } from "../login/settings.ts";
import { checkStore, forgetLogin, storeLogin } from "../login/storage.ts";
import { findTarget } from "../login/target.ts";
import { createMessages } from "../messages.ts";

const WAIT_SECONDS = 300;

const TARGET_ARGS = {
  server: { type: "positional", required: false, description: "A server in the manifest or the config files" },
  user: CONFIG_FLAGS.user,
  configpath: CONFIG_FLAGS.configpath,
} as const;

export const login = command({
  description: "Log in to a server with OAuth",
  args: {
    ...TARGET_ARGS,
    scope: { type: "string", valueHint: "scopes", description: "Ask for these too (may be repeated)" },
    "no-browser": { type: "boolean", description: "Only print the address to open" },
    timeout: {
      type: "string",
      valueHint: "seconds",
      description: `How long to wait for you (default ${WAIT_SECONDS})`,
    },
    ...CLIENT_FLAGS,
  },
  examples: [
    "tmcp-dev login docs",
    "tmcp-dev login docs --scope files:write --no-browser",
    "tmcp-dev login docs --client-id my-app --client-secret-env DOCS_SECRET",
  ],
  async run({ args, words, repeated, terminal, signal }) {
    const timeoutSeconds = numberFlag("--timeout", args.timeout, 0.001, false) ?? WAIT_SECONDS;
    const { server, nextStep, movedIn } = findTarget(words[0], args);
    const settings = loginSettings(server, args);
    if (movedIn) {
      const other = `${loginCommand(server.name)} --configpath ${quote(movedIn)}`;
      createMessages(terminal).warn(
        `This login is for the manifest's URL. For the new one in ${movedIn}, run ${other}.`,
      );
    }
    await checkStore(server.endpoint.url);
    const authorizing = authorize(server, {
      settings,
      challenge: await challengeOf(server, terminal, signal),
      extraScopes: repeated("scope"),
      terminal,
      // citty reads this flag as the opposite of a --browser.
      opensBrowser: repeated("no-browser").length === 0,
      timeoutSeconds,
    });
    const granted = await unlessAborted(authorizing, signal);
    await storeLogin(granted);
    const scope = granted.tokens.scope ? ` with the scope ${granted.tokens.scope}` : "";
    await terminal.print(`Logged in to ${server.name}${scope}.\nNext: run ${nextStep}`);
  },
});

export const logout = command({
  description: "Forget a server's login, and ask for its tokens to be revoked",
  args: TARGET_ARGS,
  examples: ["tmcp-dev logout docs"],
  async run({ args, words, terminal }) {
    const { name, endpoint } = findTarget(words[0], args).server;
    const forgotten = await forgetLogin(endpoint.url);
    if (!forgotten) return terminal.print(`There was no login to ${name}.`);
    const tokens = {
      revoked: "Its tokens were revoked.",
      failed: "Its tokens could not be revoked, and stay valid until they expire.",
      unsupported: "The server offers no way to revoke its tokens, which stay valid until they expire.",
    }[await revoke(forgotten)];
    return terminal.print(`Logged out of ${name}. ${tokens}`);
  },
});

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { parseFlags, parseOverride, pinnedParameters } from "../../src/codex/flags.ts";

const SEED = { seed: 1 };
const pinned = (words) =>
  Object.fromEntries(pinnedParameters(parseFlags(words)).map(([name, flag]) => [name, flag.value]));

test("every spelling of a flag gives the same name and value", () => {
  const names = fc.constantFrom(["-C", "--cd"], ["-c", "--config"], ["-m", "--model"], ["-s", "--sandbox"]);
  const value = fc.string({ minLength: 1, unit: fc.constantFrom(..."a-=é \n") }).filter((text) => text[0] !== "=");
  const spelled = fc.tuple(names, value, fc.nat(4)).map(([[short, name], value, spelling]) => {
    const spellings = [[short, value], [name, value], [short + value], [`${short}=${value}`], [`${name}=${value}`]];
    return { words: spellings[spelling], expected: { name, value, written: spellings[spelling].join(" ") } };
  });
  fc.assert(
    fc.property(fc.array(spelled), (flags) => {
      assert.deepEqual(
        parseFlags(flags.flatMap(({ words }) => words)),
        flags.map(({ expected }) => expected),
      );
    }),
    SEED,
  );
});

test("no word goes unread unless it follows --", () => {
  const word = fc.oneof(fc.string(), fc.constantFrom("-c", "-", "--", "--cd", "-s=", "--=x", "--ephemeral"));
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const flags = parseFlags(words);
      const read = flags.map(({ written }) => written).join(" ");
      assert.ok(flags.at(-1)?.written === "--" ? words.join(" ").startsWith(read) : words.join(" ") === read);
    }),
    SEED,
  );
});

test("another flag's value and words after -- pin nothing", () => {
  assert.deepEqual(pinned(["-c", "-m", "--add-dir", "--ephemeral", "-cmodel=x", "--", "-s", "read-only"]), {});
  assert.deepEqual(pinned(["--oss", "-pwork", "--ephemeral", "-C", "a"]), {
    cd: "a",
    profile: "work",
    ephemeral: undefined,
  });
});

test("an override is split at its first =, trimmed and unquoted", () => {
  const pad = fc.constantFrom("", " ", "\t");
  const parts = [fc.stringMatching(/^[a-z_.]+$/), fc.stringMatching(/^[a-z=:-]*$/), fc.constantFrom("", '"', "'"), pad];
  fc.assert(
    fc.property(...parts, (key, value, quote, space) => {
      assert.deepEqual(parseOverride([space, key, space, "=", space, quote, value, quote, space].join("")), {
        key,
        value,
      });
    }),
    SEED,
  );
});

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { resolveServer } from "../../src/manifest/resolve.ts";
import { expand, literal } from "../../src/manifest/template.ts";
import { check } from "../support/arbitraries.js";

const variables = (values) => ({ root: "/project", pinned: false, get: (name) => values[name] });

test("a literal expands to itself", () => {
  const texts = fc
    .array(fc.constantFrom("$", "{", "}", "A", ":-", "?", "${A}", "${$}", "$&"))
    .map((parts) => parts.join(""));
  check(
    fc.property(texts, (text) =>
      assert.equal(
        expand(literal(text), () => "expanded"),
        text,
      ),
    ),
  );
});

test("references, defaults and optional entries", () => {
  const entry = {
    command: "x",
    args: ["${A}", "${B:-b}", "${workspaceFolder}/d", "$A"],
    env: { KEPT: "${A?}", LEFT: "${B?}" },
  };
  const { launch } = resolveServer("s", entry, variables({ A: "${B}" }));
  assert.deepEqual(
    [launch.args, launch.env, launch.cwd],
    [["${B}", "b", "/project/d", "$A"], { KEPT: "${B}" }, "/project"],
  );
});

test("every unset variable is named at once", () => {
  const entry = { url: "${HOST}/mcp", headers: { Authorization: "Bearer ${TOKEN}" } };
  assert.throws(() => resolveServer("s", entry, variables({ TOKEN: "" })), /needs the variables HOST, TOKEN/);
});

test("a value is hidden however a server spells it back", () => {
  const { redact } = resolveServer(
    "s",
    { url: "http://h/?key=${KEY}", headers: { Authorization: "Bearer literal-one" } },
    variables({ KEY: 'a"b c/d' }),
  );
  assert.equal(redact('a"b c/d a\\"b c/d a%22b%20c%2Fd literal-one'), "${KEY} ${KEY} ${KEY} ${Authorization}");
});

test("client credentials reach only their own server, also among names outside ASCII", () => {
  const set = { TMCP_65E5672C_CLIENT_ID: "id", TMCP_65E5672C_CLIENT_SECRET: "secret" };
  const secretOf = (name) =>
    resolveServer(name, { url: "http://127.0.0.1/" }, variables({})).endpoint.oauth.clientSecret;
  Object.assign(process.env, set);
  try {
    assert.deepEqual(["日本", "中国"].map(secretOf), ["secret", undefined]);
  } finally {
    for (const name of Object.keys(set)) delete process.env[name];
  }
});

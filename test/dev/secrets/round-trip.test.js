import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { extractSecrets } from "../../../src/dev/secrets/extract.ts";
import { placesIn } from "../../../src/manifest/places.ts";
import { expand } from "../../../src/manifest/template.ts";
import { workspace } from "../config/workspace.js";

const { home, root, within } = workspace();
const SETTINGS = { seed: 20_270_102, numRuns: 1500 };

const fragment = fc.oneof(
  fc.string({ maxLength: 6 }),
  fc.constantFrom(root, home, "/", "$", "{", "}", '"', "'", "\\", " ", "=", ":", "@", "&", "?", ";", "\n", "é😀"),
  fc.constantFrom(
    "--token",
    "--header",
    "-e",
    "KEY=",
    "Bearer ",
    "https://",
    "password",
    '{"apiKey":"',
    "a1B2c3D4e5F6g7H8i9",
  ),
  fc.constantFrom("${$}", "${$}{SET}", "${SET}", "${UNSET?}", "${workspaceFolder}", "${userHome}"),
  fc.constantFrom("${SET_TOKEN:-one}", "${UNSET_TOKEN:-two}", "${UNSET:-Not plain}", "${UNSET:-other}", "${UNSET:-}"),
);
const template = fc.array(fragment, { maxLength: 7 }).map((parts) => parts.join(""));
const name = fc.constantFrom("a", "A", "a-b", "a_b", "b", "KEY", "b_KEY", "Authorization", "__proto__", "文档", "");
const values = fc.array(fc.tuple(name, template), { maxLength: 3 }).map(Object.fromEntries);
const entry = fc.oneof(
  fc.record({ command: template, args: fc.array(template, { maxLength: 4 }), cwd: template, env: values }),
  fc.record({ url: template, headers: values, oauth: fc.record({ clientSecret: template }) }),
);
const servers = fc.uniqueArray(fc.record({ name, entry, sources: fc.constant([]), keptApart: fc.constant([]) }), {
  selector: (server) => server.name,
  maxLength: 3,
});

function expanded(serverEntry, secrets) {
  const known = { ...secrets, SET: "a ${value}", SET_TOKEN: "set", workspaceFolder: root, userHome: home };
  const valueFor = ({ name, fallback }) => known[name] ?? fallback ?? `<${name} is unset>`;
  return placesIn(serverEntry).map(({ field, key, template }) => [field, key, expand(template, valueFor)]);
}

test("with the secrets of all servers, each entry expands exactly as before", () => {
  const property = fc.property(servers, (configured) => {
    const results = within(() => extractSecrets(configured, root));
    const secrets = Object.assign({}, ...[...results.values()].map((result) => result.secrets));
    for (const server of configured) {
      assert.deepEqual(expanded(results.get(server.name).entry, secrets), expanded(server.entry, {}));
    }
  });
  fc.assert(property, SETTINGS);
});

test("no uncommitted literal stays in a variable or a header", () => {
  const property = fc.property(name, template, template, (key, before, after) => {
    const value = `${before} hunter2 ${after}`;
    const server = {
      name: "s",
      sources: [],
      keptApart: [],
      entry: { env: { [key]: value }, headers: { [key]: value } },
    };
    const { entry } = within(() => extractSecrets([server], root)).get("s");
    assert.doesNotMatch(JSON.stringify(entry), /hunter2/);
  });
  fc.assert(property, SETTINGS);
});

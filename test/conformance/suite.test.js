import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { installedBin, REPOSITORY, run } from "../support/executables.js";

const SUITE = join(REPOSITORY, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const EXTENSIONS = ["auth/client-credentials-basic", "auth/client-credentials-jwt"];

/** The suite lets a client fail these in any way. Ours must refuse with exit 4, and succeed in all the others. */
const REFUSED = [
  ...["auth/scope-retry-limit", "auth/resource-mismatch", "auth/metadata-issuer-mismatch"],
  ...["auth/iss-supported-missing", "auth/iss-wrong-issuer", "auth/iss-unexpected", "auth/iss-normalized"],
];

// The suite needs a newer Node than 20.
const suite = (...args) => run([installedBin("bun"), SUITE, ...args], { cwd: import.meta.dirname });

const listing = await suite("list", "--client");
const scenarios = [...listing.stdout.matchAll(/^ {2}- (\S+) \[(.+)\]$/gm)]
  .map(([, name, revisions]) => ({ name, revisions: revisions.split(",") }))
  .filter(({ name, revisions }) => revisions[0] !== "extension" || EXTENSIONS.includes(name));

test("the suite has 40 scenarios for us", () => {
  assert.equal(scenarios.length, 40, listing.stdout + listing.stderr);
});

for (const { name, revisions } of scenarios) {
  for (const revision of revisions) {
    test(`${name} (${revision})`, async () => {
      const version = revision === "extension" ? [] : ["--spec-version", revision];
      const { code, stdout, stderr } = await suite(
        "client",
        "--command",
        "node adapter.js",
        "--scenario",
        name,
        ...version,
      );
      const report = stdout + stderr;
      assert.equal(code, 0, report);
      assert.match(report, /^Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings$/m);
      assert.equal(
        report.match(/^Client exited with code (\d+)/m)?.[1],
        REFUSED.includes(name) ? "4" : undefined,
        report,
      );
    });
  }
}

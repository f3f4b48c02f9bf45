import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { EXIT_CODES } from "../../src/failure.ts";
import { REPOSITORY } from "../support/executables.js";
import { createProject, ok } from "../support/project.js";
import { PAGES } from "./manual.js";

const pageAt = (path) => PAGES.find((page) => page.path === path);

/** As GitHub makes them from headings. */
const anchorsOf = ({ prose }) =>
  Array.from(prose.matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("relative links lead to a file, and to a heading in it", () => {
  const broken = PAGES.flatMap(({ path, prose }) =>
    Array.from(prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)).flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(path), file) : path;
      const page = pageAt(target);
      const resolves = anchor ? page && anchorsOf(page).includes(anchor) : existsSync(join(REPOSITORY, target));
      return resolves ? [] : [`${path}: ${link}`];
    }),
  );
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const unlisted = PAGES.filter(({ path }) => path !== "README.md" && !pageAt("README.md").text.includes(`(${path})`));
  assert.deepEqual(
    unlisted.map(({ path }) => path),
    [],
  );
});

test("the manual has every command, flag and failure code", async () => {
  const project = createProject();
  const { text } = pageAt("docs/commands.md");
  const flagPages = { login: "docs/authentication.md", logout: "docs/authentication.md", serve: "docs/gateway.md" };
  const commands = ok(await project.dev(["--help"])).match(/(?<=^ {2})[a-z]+(?= {2})/gm);
  assert.ok(commands.includes("upgrade"));
  for (const command of commands) {
    assert.ok(text.includes(`\`${command}`), command);
    const documented = text + (pageAt(flagPages[command])?.text ?? "");
    const flags = ok(await project.dev([command, "--help"])).match(/(?<=^ *(?:-\w, )?)--[\w-]+/gm);
    for (const flag of flags) assert.match(documented, new RegExp(`${flag}(?![\\w-])`), `${command} ${flag}`);
  }
  for (const [code, exit] of Object.entries(EXIT_CODES)) {
    assert.match(text, new RegExp(`^\\| ${exit} .*\`${code}\``, "m"), code);
  }
});

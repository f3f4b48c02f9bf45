import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { extractSecrets } from "../../../src/dev/secrets/extract.ts";
import { namesCredential } from "../../../src/manifest/credentials.ts";
import { writeFiles } from "../../support/scratch.js";
import { URL, workspace } from "../config/workspace.js";

// Put together here, so that no secret scanner takes this file for a leak.
const SHAPED = ["ghp", "a".repeat(36)].join("_");
const RANDOM = "x7Kq2mZ9vB4nR8tY1wLp";

const extractAll = (place, others) => place.within(() => extractSecrets(place.find().servers, place.root, others));

/** Committed unless told otherwise, so that only credentials have a reason to move. */
function extract(entry, { committed = true } = {}) {
  const place = workspace();
  const text = JSON.stringify({ s: entry }).replaceAll("<root>", place.root).replaceAll("<home>", place.home);
  writeFiles(place.root, { ".mcp.json": text });
  if (committed) place.commit(".");
  return { ...extractAll(place).get("s"), root: place.root };
}

test("literal values move, and references stay", () => {
  const headers = { Authorization: "Bearer abc", "X-Team": "blue", "X-Key": "Bearer ${KEY}", "X-Zone": "${Z:-north}" };
  const { entry, secrets } = extract({ url: URL, headers }, { committed: false });
  assert.deepEqual(entry.headers, {
    ...headers,
    Authorization: "${TMCP_S_AUTHORIZATION}",
    "X-Team": "${TMCP_S_X_TEAM}",
  });
  assert.deepEqual(secrets, { TMCP_S_AUTHORIZATION: "Bearer abc", TMCP_S_X_TEAM: "blue" });
});

test("a value stays only if HEAD has it and it is no credential", () => {
  const server = (env) => ({ s: { command: "srv", envFile: ".env", env: { TEAM: "${file:team}", ...env } } });
  const env = { MODE: "read-only", API_KEY: "abc", OTHER: SHAPED, DB: "postgres://u:pw@db/x" };
  const place = workspace({ ".mcp.json": server(env), ".env": "LOCAL=1", team: "blue" });
  place.commit(".mcp.json", "team");
  writeFiles(place.root, { ".mcp.json": server({ ...env, ADDED: "read" }) });
  assert.deepEqual(extractAll(place).get("s").entry.env, {
    LOCAL: "${TMCP_S_LOCAL}",
    TEAM: "blue",
    MODE: "read-only",
    API_KEY: "${TMCP_S_API_KEY}",
    OTHER: "${TMCP_S_OTHER}",
    DB: "postgres://u:${TMCP_S_DB_PASSWORD}@db/x",
    ADDED: "${TMCP_S_ADDED}",
  });
});

for (const [args, secret = "hunter2"] of [
  [["--api-key", "hunter2"]],
  [["--token=a b&c"], "a b&c"],
  [["--header", "Authorization: Bearer hunter2"]],
  [["--header=X-Api-Key:hunter2"]],
  [["-e", "DB_PASSWORD=hunter2"]],
  [["-u", "me:hunter2"]],
  [['{"db":{"apiKey":"hunter2"},"mode":"x"}']],
  [[JSON.stringify({ headers: JSON.stringify({ Authorization: "Basic hunter2" }) })]],
  [["postgres://me:p@ss@db:5432/x"], "p@ss"],
  [["redis://:a/b@db"], "a/b"],
  [["postgresql://app:P@ss#w0rd@db/x?user=a@b"], "P@ss#w0rd"],
  [["mysql://root:123#abc@db/x"], "123#abc"],
  [["mongodb+srv://me:a@b/c?d@db/x"], "a@b/c?d"],
  [["jdbc:oracle:thin:scott/hunter2@db:1521/xe"]],
  [[`AC${"3f".repeat(16)}/SK${"8b".repeat(16)}:${"xK9m".repeat(8)}`], "xK9m".repeat(8)],
  [["--api-keys", "a1,b2"], "a1,b2"],
  [["--password-prod", "hunter2"]],
  [['{"tokens":["hunter2"],"modes":["x"]}']],
  [['{"auth":{"value":"hunter2"},"db":{"value":"x"}}']],
  [["me:hunter2@tcp(db)/x"]],
  [["Server=db;Password=two words;Port=1"], "two words"],
  [["host=db password=hunter2 port=1"]],
  [["-c", "srv --token hunter2 --verbose"]],
  [["-c", "TOKEN='two words' srv"], "two words"],
  [[SHAPED], SHAPED],
]) {
  test(`the credential in ${args.join(" ")} moves`, () => {
    const { entry, secrets } = extract({ command: "srv", args });
    const [name] = Object.keys(secrets);
    assert.deepEqual(secrets, { [name]: secret });
    assert.ok(namesCredential(name), name);
    assert.deepEqual(
      entry.args,
      args.map((argument) => argument.replace(secret, () => `\${${name}}`)),
    );
  });
}

test("ordinary arguments stay, committed or not", () => {
  const args = [
    ...["-y", "@scope/server-s3@2025.1.14", "--no-auth", "serve", "--auth", "none", "--key", "./tls.pem"],
    ...["-e", "GITHUB_TOKEN", "--token-url", "http://auth:8080/@me/token", "--max-tokens", "9", "srv --token $TOKEN"],
    ...["--token-limit", "8k", "--secret-name", "prod", "--sort-keys", "name", "postgres://db:5432/x?user=a@b"],
    ...[`./${RANDOM}/data`, `/srv/${RANDOM}`, "ghcr.io/github/github-mcp-server:v1.2.3"],
  ];
  assert.deepEqual(extract({ command: "srv", args }, { committed: false }).entry.args, args);
});

test("variables, headers and generated words in arguments move unless they are committed", () => {
  const entry = { command: "srv", args: ["-e", "MODE=x", "--header", "X-Team: blue", RANDOM, `a/${RANDOM}`] };
  assert.deepEqual(Object.values(extract(entry, { committed: false }).secrets), ["x", "blue", RANDOM, `a/${RANDOM}`]);
  assert.deepEqual(extract(entry).secrets, {});
});

for (const [url, expected] of [
  ["http://me:pw@localhost/mcp", "http://me:${TMCP_S_PASSWORD}@localhost/mcp"],
  ["http://abc@localhost/mcp", "http://${TMCP_S_TOKEN}@localhost/mcp"],
  ["http://localhost/mcp?v=1&api_key=a%20b&x=2", "http://localhost/mcp?v=1&api_key=${TMCP_S_API_KEY}&x=2"],
  [`http://${RANDOM}.localhost/${RANDOM}/mcp`, `http://${RANDOM}.localhost/\${TMCP_S_TOKEN}/mcp`],
  ["${BASE}/mcp?token=abc", "${BASE}/mcp?token=${TMCP_S_TOKEN}"],
]) {
  test(`only the credential of ${url} moves`, () => assert.equal(extract({ url }).entry.url, expected));
}

test("a credential's word counts anywhere in a name, unless the name is of a setting about one", () => {
  const settings = { TOKEN_URL: URL, MAX_TOKENS: "4096", SECRET_NAME: "prod", TOKENIZER: "fast" };
  const env = { SECRET_KEY_BASE: "a", TOKEN_PROD: "b", API_KEYS: "c", passwordForDb: "d", ...settings };
  assert.deepEqual(Object.values(extract({ command: "srv", env }).secrets), ["a", "b", "c", "d"]);
});

test("what the config takes from an uncommitted file or a password input moves, wherever it stands", () => {
  const inputs = [{ id: "pw", type: "promptString", password: true, default: "tiger" }];
  const place = workspace({
    ".mcp.json": {
      a: { command: "srv", args: ["-p${file:pw.txt}", "${file:mode}"] },
      b: { url: `${URL}/\${file:pw.txt}` },
    },
    ".vscode/mcp.json": {
      inputs,
      servers: { c: { command: "srv", args: ["${input:pw}"], env: { X: "${input:pw}" } } },
    },
    "pw.txt": "lion\n",
    mode: "fast",
  });
  place.commit(".mcp.json", ".vscode", "mode");
  const entries = [...extractAll(place).values()].map(({ entry }) => entry);
  assert.deepEqual(entries[0].args, ["-p${TMCP_A_PW_SECRET}", "fast"]);
  assert.doesNotMatch(JSON.stringify(entries), /lion|tiger/);
});

test("OAuth secrets move", () => {
  const { entry } = extract({ url: URL, oauth: { clientId: "id", clientSecret: "a", privateKey: "b" } });
  const moved = { clientSecret: "${TMCP_S_CLIENT_SECRET}", privateKey: "${TMCP_S_PRIVATE_KEY}" };
  assert.deepEqual(entry.oauth, { clientId: "id", ...moved });
});

test("a secret default is kept under its variable's name, unless other uses disagree", () => {
  const alone = extract({ url: URL, headers: { Authorization: "Bearer ${T:-abc}" } });
  assert.deepEqual([alone.entry.headers, alone.secrets], [{ Authorization: "Bearer ${T}" }, { T: "abc" }]);
  const shared = extract({ url: URL, headers: { Authorization: "Bearer ${T:-abc}", Other: "${T}" } });
  assert.deepEqual(shared.secrets, { TMCP_S_AUTHORIZATION: "abc" });
  assert.match(shared.notes[0], /Set TMCP_S_AUTHORIZATION/);
});

for (const headersHelper of [
  `echo '{"Authorization": "Bearer hunter2"}'`,
  `TOKEN=hunter2 /bin/sh -c 'echo "$TOKEN"'`,
  `echo "{\\"X-Api-Key\\": \\"hunter2\\", \\"X-Token\\": \\"$own\\"}"`,
  `echo "$(echo --token hunter2 'password=hunter2')" <root>/script '<home>/key'`,
]) {
  test(`the helper ${headersHelper} prints the same without holding a secret or a local path`, () => {
    const { entry, secrets, root } = extract({ url: URL, headersHelper });
    const home = root.replace(/\/project$/, "");
    const env = { HOME: home, own: "mine", ...secrets };
    const output = (command) => execFileSync("/bin/sh", ["-c", command], { cwd: root, env, encoding: "utf8" });
    assert.ok(!entry.headersHelper.includes("hunter2") && !entry.headersHelper.includes(home), entry.headersHelper);
    assert.equal(output(entry.headersHelper), output(headersHelper.replace("<root>", root).replace("<home>", home)));
  });
}

test("a helper that fetches its credential is left alone", () => {
  const headersHelper = `printf '{"Authorization": "Bearer %s"}' "$(get-token --key $KEY)"`;
  assert.equal(extract({ url: URL, headersHelper }).entry.headersHelper, headersHelper);
});

test("paths under the project and home become portable, but not those in a container", () => {
  const args = ["--db=<root>/a", "<home>/b", "<root>-two", "<root>:<root>"];
  const { entry, root } = extract(
    { command: "docker", args, cwd: "<root>", env: { F: "<root>/f" } },
    { committed: false },
  );
  assert.deepEqual(entry, {
    transport: "stdio",
    command: "docker",
    args: ["--db=${workspaceFolder}/a", "${userHome}/b", "${userHome}/project-two", `\${workspaceFolder}:${root}`],
    cwd: "${workspaceFolder}",
    env: { F: "${workspaceFolder}/f" },
  });
});

test("names are unique, whatever the order and whichever servers a run covers", () => {
  const server = (KEY) => ({ command: "srv", env: { KEY } });
  const secretsOf = (servers, others) => extractAll(workspace({ ".mcp.json": servers }), others).get("a_b").secrets;
  const expected = { TMCP_A_B_2_KEY: "2" };
  assert.deepEqual(secretsOf({ "a-b": server("1"), a_b: server("2") }), expected);
  assert.deepEqual(secretsOf({ a_b: server("2"), "a-b": server("1") }), expected);
  assert.deepEqual(secretsOf({ a_b: server("2") }, [server("${TMCP_A_B_KEY}")]), expected);
});

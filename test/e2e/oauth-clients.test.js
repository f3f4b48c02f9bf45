import assert from "node:assert/strict";
import { test } from "node:test";
import { KNOWN_CLIENT } from "../fixtures/oauth-server.js";
import { expire, loginFiles, withLogin, withOAuth } from "../support/oauth.js";
import { fails, ok } from "../support/project.js";

const KNOWN = { clientId: KNOWN_CLIENT.id, clientSecret: KNOWN_CLIENT.secret };
const VARIABLES = { TMCP_S_CLIENT_ID: KNOWN_CLIENT.id, TMCP_S_CLIENT_SECRET: KNOWN_CLIENT.secret };
const clientsSeen = (server) => server.to("/authorize").map(({ params }) => params.client_id);

test("a registered client is used again, but only with its own issuer", () =>
  withLogin({}, async (project, server) => {
    ok(await project.dev(["login", "s"]));
    server.options.issuerPath = "/new";
    ok(await project.dev(["login", "s"]));
    const [first, second, third] = clientsSeen(server);
    assert.equal(second, first);
    assert.notEqual(third, first);
  }));

test("a client given by flags serves refreshes and later logins", () =>
  withOAuth({ metadata: { registration_endpoint: undefined } }, async (project, server) => {
    fails(await project.dev(["login", "s"]), 4, /could not register itself.*--client-id/);
    const login = ["login", "s", "--client-id", KNOWN_CLIENT.id, "--client-secret-env", "APP"];
    fails(await project.dev(login), 3, /--client-secret-env names is not set/);
    fails(await project.dev(login, { env: { APP: "wrong" } }), 4, /client was refused/);
    ok(await project.dev([...login, "--debug"], { env: { APP: KNOWN_CLIENT.secret } }));
    expire(project, server);
    await project.init();
    ok(await project.dev(["login", "s", "--scope", "write"]));
    assert.equal(await project.text("s__write"), "done");
    assert.match(ok(await project.dev(["logout", "s"])), /were revoked/);
  }));

test("a configured client's secret does not follow the server to a new issuer", () =>
  withLogin({ entry: { oauth: KNOWN } }, async (project, server) => {
    server.options.issuerPath = "/new";
    fails(await project.dev(["login", "s"]), 4, /names the authorization server \S+\/new, not/);
    assert.equal(server.to("/token").length, 1);
  }));

test("a metadata document's URL is the client's id", () =>
  withOAuth({ metadata: { client_id_metadata_document_supported: true } }, async (project, server) => {
    ok(await project.dev(["login", "s", "--client-metadata-url", "https://app.example/client.json"]));
    assert.deepEqual(clientsSeen(server), ["https://app.example/client.json"]);
    assert.equal(server.to("/register").length, 0);
  }));

test("a redirect URI is used as written, and one whose port is taken is reported", () =>
  withOAuth({}, async (project, server) => {
    const login = (uri) => project.dev(["login", "s", "--no-browser", "--redirect-uri", uri]);
    fails(await login(`${server.origin}/back`), 3, /Cannot listen.*EADDRINUSE/);
    const elsewhere = await login("https://app.example/back");
    fails(elsewhere, 4, /No redirect was pasted/);
    assert.match(elsewhere.stderr, /redirect_uri=https%3A%2F%2Fapp.example%2Fback&/);
  }));

test("two variables give client credentials, with no config and no file", () =>
  withOAuth({ env: VARIABLES }, async (project) => {
    await project.init("--debug");
    assert.equal(await project.text("s__read"), "done");
    assert.deepEqual(loginFiles(project), []);
    fails(await project.call("s__read", {}, [], { env: { TMCP_S_CLIENT_SECRET: "wrong" } }), 4, /got no token/);
    fails(await project.dev(["login", "s"]), 3, /has client credentials/);
  }));

test("oauth.issuer keeps a secret from any other authorization server", () =>
  withOAuth({}, async (project, server) => {
    const configure = (oauth) => project.write({ ".mcp.json": { mcpServers: { s: { url: server.url, oauth } } } });
    configure({ ...KNOWN, issuer: "https://other.example" });
    fails(await project.dev(["login", "s"]), 4, /not https:\/\/other.example/);
    configure({ ...KNOWN, grant: "client_credentials", issuer: server.origin });
    await project.init();
    server.options.issuerPath = "/new";
    fails(await project.call("s__read"), 4, /got no token/);
    assert.equal(server.to("/token").length, 1);
  }));

test("secrets that a server repeats in its errors are hidden, even with --debug", () =>
  withLogin({ entry: { oauth: KNOWN } }, async (project, server) => {
    const said = async (args, env) => (await project.dev([...args, "--debug"], { env })).stderr;
    assert.match(await said(["call", "s__write"]), /Bearer \$\{access token\} will not do/);
    server.options.tokenError = "server_error";
    assert.match(await said(["login", "s"]), /code=\$\{authorization code\}/);
    assert.match(await said(["call", "s__read"], VARIABLES), /known-client,\$\{\w+\} sent/);
    expire(project, server);
    assert.match(await said(["call", "s__read"]), /refresh_token=\$\{refresh token\}/);
  }));

test("client credentials are renewed for the scope that the server first asked for", () =>
  withOAuth({ env: VARIABLES, supportedScopes: ["other"], expiresIn: -1 }, async (project, server) => {
    await project.init();
    const scopes = server.to("/token").map(({ params }) => params.scope);
    assert.ok(scopes.length > 1);
    assert.deepEqual([...new Set(scopes)], ["read"]);
  }));

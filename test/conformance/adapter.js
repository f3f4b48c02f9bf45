// The conformance suite starts this with a server's URL. It types what a user would, and does what a failure advises.

import { quote, split } from "shlex";
import { BROWSER } from "../support/oauth.js";
import { createProject } from "../support/project.js";

const [USAGE, AUTH, QUESTION] = [2, 4, 7];
/** A user gives up on a server that keeps refusing. */
const MAX_LOGINS = 3;

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");

/** The client that the scenario says the user has. */
const oauth = {
  grant: scenario.startsWith("auth/client-credentials") ? "client_credentials" : undefined,
  issuer: given.issuer,
  clientId: given.client_id,
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem,
  signingAlgorithm: given.signing_algorithm,
  clientMetadataUrl: scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : undefined,
};

const project = createProject({
  servers: { s: { url: process.argv.at(-1), oauth } },
  env: { BROWSER },
});
let logins = 0;

async function type(line) {
  const [program, ...args] = split(line);
  const result = await (program === "tmcp" ? project.tmcp : project.dev)(args);
  console.log(`$ ${line}\n${result.stdout}${result.stderr}[exit ${result.code}]`);
  return result;
}

/** Types a command, logging in and answering as its messages say. */
async function persist(line) {
  const result = await type(line);
  const login = result.code === AUTH && result.stderr.match(/Run (tmcp-dev login .*)\.$/m)?.[1];
  if (login && logins++ < MAX_LOGINS) {
    orExit(await type(login));
    return persist(line);
  }
  return result.code === QUESTION ? type(`${line} --input '{}'`) : result;
}

function orExit(result) {
  if (result.code !== 0) process.exit(result.code);
  return result.stdout;
}

async function call(name, args) {
  const [alias] = Object.entries(project.manifest().mcpTools).find(([, tool]) => tool.name === name);
  const attempt = (values) => persist(`tmcp call ${alias} ${quote(JSON.stringify(values))}`);
  const result = await attempt(args);
  // tmcp refuses a null that the tool's schema does not allow, so the user leaves that argument out.
  const withoutNulls = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  orExit(result.code === USAGE ? await attempt(withoutNulls) : result);
}

orExit(await persist("tmcp-dev init"));
// Prompts and resources arrive disabled.
if (Object.values(project.manifest().mcpTools).some(({ enabled }) => !enabled)) orExit(await type("tmcp-dev enable s"));
const tools = JSON.parse(orExit(await type("tmcp list --format json --max-line 0"))).configured_tools;

if (given.toolCalls) {
  for (const { name, arguments: args } of given.toolCalls) await call(name, args);
} else if (scenario === "json-schema-2020-12-preservation") {
  const { parameters } = tools.find(({ alias }) => alias.endsWith("json_schema_2020_12_tool"));
  await call("json_schema_echo", { schema: parameters });
} else if (scenario === "elicitation-sep1034-client-defaults") {
  // A first call that ends at the question would count as a failure, so the answer comes with it.
  orExit(await type(`${tools[0].example_command} --input '{}'`));
} else {
  for (const { example_command: example } of tools) {
    const result = await persist(example);
    // This scenario's server lists a tool and cannot run it.
    if (scenario !== "json-schema-ref-no-deref") orExit(result);
  }
}

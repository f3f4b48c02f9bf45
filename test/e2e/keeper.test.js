import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../support/executables.js";
import { createProject, events, fails, ok, rawStdio } from "../support/project.js";
import { freePort } from "../support/reference.js";
import { isRunning } from "../support/scratch.js";

const SURE = { message: "Sure?", requestedSchema: { type: "object", properties: { sure: { type: "boolean" } } } };

function keptTest(name, body, options = {}) {
  test(name, async () => {
    const server = rawStdio(options);
    const s = { ...server.config, env: { COLOUR: "${COLOUR:-red}" } };
    const project = await createProject({ servers: { s }, env: { TMCP_KEEP_ALIVE: "" } }).init();
    const keepers = async () => JSON.parse(ok(await project.dev(["status", "--format", "json"]))).keepers;
    try {
      await body({ project, server, keepers, folder: join(project.home, `tmcp-${process.getuid()}`) });
    } finally {
      await project.dev(["stop"]);
    }
    await until(() => !server.pids().some(isRunning), "the servers to end");
  });
}

/** Speaks to a keeper as any program that can reach its socket could, and gives its last report. */
async function order(folder, header, body = "{}") {
  const socket = connect(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".sock")),
    ),
  );
  let heard = "";
  socket.on("data", (chunk) => {
    heard += chunk;
    if (/"result"|"failure"/.test(heard)) socket.destroy();
  });
  socket.write(`${JSON.stringify({ type: "call", keepAliveMs: 60_000, size: body.length, ...header })}\n${body}`);
  await once(socket, "close");
  return heard;
}

keptTest("a server keeps its state between commands by default, until it is stopped", async ({ project, folder }) => {
  assert.deepEqual([await project.text("s__count"), await project.text("s__count")], ["1", "2"]);
  assert.equal(await project.text("s__count", {}, { env: { TMCP_KEEP_ALIVE: "0" } }), "1");
  assert.equal(statSync(folder).mode & 0o777, 0o700);
  assert.match(ok(await project.dev(["status"])), /^s {2}pid \d+ {2}2 calls/);
  assert.match(ok(await project.dev(["stop"])), /^stopped s/);
  assert.equal(await project.text("s__count"), "1");
});

keptTest("an idle keeper ends, with its server and its socket", async ({ project, server, folder }) => {
  ok(await project.call("s__slow", { ms: 1200 }, [], { env: { TMCP_KEEP_ALIVE: "0.5" } }));
  await until(() => !server.pids().some(isRunning) && readdirSync(folder).length === 0);
});

keptTest(
  "twenty first calls share one server, also over a killed keeper's socket",
  async ({ project, server, keepers }) => {
    for (let round = 0; round < 2; round++) {
      const started = server.pids().length;
      const counts = await Promise.all(Array.from({ length: 20 }, () => project.text("s__count")));
      assert.deepEqual([new Set(counts).size, server.pids().length], [20, started + 1]);
      process.kill((await keepers())[0].pid, "SIGKILL");
    }
  },
);

keptTest("a changed variable or command gets its own server", async ({ project }) => {
  const about = async (env) => JSON.parse(await project.text("s__about", {}, { env }));
  assert.deepEqual([(await about()).env.COLOUR, (await about({ COLOUR: "blue" })).env.COLOUR], ["red", "blue"]);
  project.editManifest(({ mcpServers }) => mcpServers.s.args.push("extra"));
  assert.equal((await about()).argv.at(-1), "extra");
});

keptTest("an edit narrows a running keeper at once, and cannot widen it", async ({ project, server, folder }) => {
  ok(await project.dev(["disable", "s__wire"]));
  assert.equal(await project.text("s__count"), "1");
  ok(await project.dev(["disable", "s__echo"]));
  fails(await project.call("s__echo"), 3, /disabled/);
  assert.match(await order(folder, { alias: "s__echo" }), /"failure".*disabled/);
  assert.match(await order(folder, { alias: "s__count" }, '{},"name":"echo"'), /"failure"/);
  assert.equal(await project.text("s__count"), "2");

  project.editManifest(({ mcpTools }) => Object.assign(mcpTools.s__count, { name: "wire" }));
  assert.equal(await order(folder, { alias: "s__count" }), "");
  assert.deepEqual(
    server.calls().map(({ params }) => params.name),
    ["count", "count"],
  );
});

keptTest("a newly enabled tool works through a new keeper", async ({ project, server }) => {
  ok(await project.dev(["disable", "s__echo"]));
  ok(await project.call("s__count"));
  ok(await project.dev(["enable", "s__echo"]));
  ok(await project.call("s__echo"));
  assert.equal(new Set(server.calls().map(({ pid }) => pid)).size, 2);
});

keptTest("a caller that dies cancels only its own call", async ({ project, server }) => {
  const survivor = project.start("tmcp", ["call", "s__slow", '{"steps":15}']);
  const victim = project.start("tmcp", ["call", "s__hang"]);
  await until(() => server.calls().length === 2);
  victim.child.kill("SIGKILL");
  ok(await survivor.done);
  const cancelled = server.received().filter(({ method }) => method === "notifications/cancelled");
  assert.deepEqual(
    cancelled.map(({ params }) => params.requestId),
    [server.calls().find(({ params }) => params.name === "hang").id],
  );
});

keptTest("an answer never goes to another call's question", async ({ project, server }) => {
  const patient = project.start("tmcp", ["call", "s__slow", '{"steps":10}', "--input", '{"sure":true}']);
  await until(() => server.calls().length === 1);
  fails(await project.call("s__ask", { questions: [SURE] }), 7, /Sure\?/);
  ok(await patient.done);
});

keptTest("a cancelled call's late question takes no later call's answer or result", async ({ project, server }) => {
  const abandon = async () =>
    fails(await project.call("s__ask", { questions: [SURE], delayMs: 2500 }, ["--timeout", "0.2"]), 6, /silent/);
  await abandon();
  ok(await project.call("s__slow", { ms: 2600 }));
  await abandon();
  const answered = await project.call("s__slow", { ms: 2600 }, ["--input", '{"sure":true}']);
  ok(answered);
  assert.match(answered.stderr, /connected anew/);
  assert.ok(!server.received().some(({ result }) => result?.action === "accept"));
});

keptTest("a question among several calls still gives exit 7", async ({ project, server }) => {
  const line = (message) => JSON.stringify({ tool: "s__ask", args: { questions: [{ ...SURE, message }] } });
  const batch = await project.tmcp(["call", "--batch", "--jobs", "2"], { input: `${line("One?")}\n${line("Two?")}\n` });
  fails(batch, 7, /asks: (?:One|Two)\?/);
  assert.deepEqual(
    events(batch.stdout).map(({ code }) => code),
    ["input_required", "input_required"],
  );

  const bystander = project.start("tmcp", ["call", "s__hang"]);
  await until(() => server.calls().length === 3);
  fails(await project.call("s__ask", { questions: [SURE], insists: true }), 7, /Sure\?/);
  bystander.child.kill("SIGINT");
  assert.equal((await bystander.done).code, 130);
});

keptTest("a server that hangs is replaced also when its caller was killed", async ({ project, server }) => {
  const stuck = project.start("tmcp", ["call", "s__block"]);
  await until(() => server.calls().length === 1);
  stuck.child.kill("SIGKILL");
  await stuck.done;
  assert.equal(await project.text("s__count"), "1");
});

keptTest("a keeper that is busy when its server changes ends after its call", async ({ project, server, keepers }) => {
  const done = join(project.root, "done");
  const busy = project.start("tmcp", ["call", "s__fail", JSON.stringify({ onceExists: done })]);
  await until(() => server.calls().length === 1);
  const [{ pid }] = await keepers();
  project.editManifest(({ mcpServers }) => Object.assign(mcpServers.s.env, { COLOUR: "blue" }));
  ok(await project.call("s__count"));
  project.write({ done: "" });
  fails(await busy.done, 1, /reported an error/);
  await until(() => !isRunning(pid), "the old keeper to end");
});

keptTest("a killed keeper or a crashed server costs only the call in flight", async ({ project, server, keepers }) => {
  const running = project.start("tmcp", ["call", "s__hang"]);
  await until(() => server.calls().length === 1);
  process.kill((await keepers())[0].pid, "SIGKILL");
  fails(await running.done, 6, /may have run/);
  fails(await project.call("s__crash"), 6, /status 3/);
  assert.equal(await project.text("s__count"), "1");
  assert.equal(server.calls().length, 3);
});

keptTest("a batch goes on when its keeper is killed between two lines", async ({ project, keepers }) => {
  const batch = project.start("tmcp", ["call", "--batch"], { keepStdin: true });
  batch.child.stdin.write('{"tool":"s__count"}\n');
  await until(() => batch.stdout.includes('"end"'));
  const [{ pid }] = await keepers();
  process.kill(pid, "SIGKILL");
  await until(() => !isRunning(pid));
  batch.child.stdin.end('{"tool":"s__count"}\n');
  assert.equal(events(ok(await batch.done)).filter(({ type }) => type === "end").length, 2);
});

keptTest("a folder that others can enter is not used, and the call still works", async ({ project, folder }) => {
  mkdirSync(folder);
  chmodSync(folder, 0o755);
  const result = await project.call("s__count");
  assert.deepEqual([result.code, result.stderr, readdirSync(folder)], [0, "", []]);
});

keptTest(
  "an idle keeper gives way when its server holds what the next one needs",
  async ({ project, keepers }) => {
    ok(await project.call("s__count"));
    assert.equal(JSON.parse(await project.text("s__about", {}, { env: { COLOUR: "blue" } })).env.COLOUR, "blue");
    assert.equal((await keepers()).length, 1);
  },
  { holds: await freePort() },
);

keptTest("a keeper of an outdated definition ends when its successor starts", async ({ project, server }) => {
  ok(await project.call("s__count"));
  const old = server.pids().at(-1);
  project.editManifest(({ mcpServers }) => mcpServers.s.args.push("extra"));
  ok(await project.call("s__count"));
  assert.ok(!isRunning(old));
});

keptTest(
  "a server that is stuck is replaced after a timeout, and one that is only slow is not",
  async ({ project }) => {
    ok(await project.call("s__count"));
    fails(await project.call("s__hang", {}, ["--timeout", "0.2"]), 6, /silent/);
    assert.equal(await project.text("s__count"), "2");
    fails(await project.call("s__block", {}, ["--timeout", "0.2"]), 6, /silent/);
    assert.equal(await project.text("s__count"), "1");
  },
);

keptTest("a call that waits to run alone holds up no other, and gives up in time", async ({ project, server }) => {
  const hanging = project.start("tmcp", ["call", "s__hang"]);
  await until(() => server.calls().length === 1);
  const waiting = project.start("tmcp", ["call", "s__count", "--input", "{}", "--timeout", "2"]);
  assert.equal(await project.text("s__count"), "1");
  fails(await waiting.done, 5, /runs alone.*not sent/);
  hanging.child.kill();
  await hanging.done;
});

keptTest(
  "a killed keeper's server ends even if it ignores the end of its input and SIGTERM",
  async ({ project, server, keepers }) => {
    ok(await project.call("s__count"));
    process.kill((await keepers())[0].pid, "SIGKILL");
    await until(() => !server.pids().some(isRunning));
  },
  { stubborn: true },
);

keptTest("an answer keeps its digits", async ({ project, server }) => {
  const questions = [{ message: "Id?", requestedSchema: { properties: { id: { type: "integer" } } } }];
  ok(await project.call("s__ask", { questions }, ["--input", '{"id":7960607143101464577}']));
  assert.match(server.received().at(-1).line, /"id":7960607143101464577\}/);
});

// Seeded faults. TMCP_CHAOS_CALLS sets how many calls are made, and TMCP_FUZZ_SEED which.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { rebuild, unmark } from "../support/decode.js";
import { BUILD, until } from "../support/executables.js";
import { assertWithinBudget, createProject, events, rawHttp, rawStdio } from "../support/project.js";
import { isRunning } from "../support/scratch.js";

const CALLS = Number(process.env.TMCP_CHAOS_CALLS ?? (BUILD === "deno" ? 24 : 60));
const HANG_MS = 45_000;
const TRANSPORTS = ["stdio", "json", "sse", "legacy"];

const plans = fc.record({
  transport: fc.constantFrom("stdio", ...TRANSPORTS),
  kept: fc.boolean(),
  format: fc.constantFrom("json", "ndjson"),
  fault: fc.constantFrom("none", "cut", "stall", "garbage", "noise", "kill server", "kill keeper"),
  repeats: fc.constantFrom(1, 100, 8000),
  share: fc.integer({ min: 0, max: 99 }),
  garbage: fc.string({ unit: "binary", maxLength: 40 }),
});

const timesRun = (server, serial) => server.calls().filter(({ params }) => params.arguments.serial === serial).length;

function frame(transport, json) {
  return { stdio: `${json}\n`, json }[transport] ?? `data: ${json}\n\n`;
}

/** The tool and arguments that make the server act out a plan. */
function script({ transport, fault, share, garbage }, result) {
  const whole = frame(transport, `{"jsonrpc":"2.0","id":$ID,"result":${result}}`);
  const part = whole.slice(0, Math.floor((whole.trimEnd().length * share) / 100)).toWellFormed();
  if (fault === "cut") return ["garble", { bytes: part, ending: "cut" }];
  if (fault === "stall") return ["garble", { bytes: part }];
  if (fault === "garbage")
    return ["garble", { bytes: `${part}\x00${garbage}\n\n`, ending: share % 2 ? "cut" : undefined }];
  if (fault === "noise" && transport !== "json")
    return ["garble", { bytes: frame(transport, `x${garbage.replace(/[\r\n]/g, "")}`) + whole }];
  return ["raw", { result, delayMs: fault.startsWith("kill") ? 40 : 0 }];
}

test(`${CALLS} calls under faults: no hang, repeat, false success, long line or process left`, {
  timeout: CALLS * 5000,
}, async () => {
  const servers = { stdio: rawStdio() };
  for (const http of TRANSPORTS.slice(1)) servers[http] = await rawHttp({ http });
  const project = createProject({
    servers: Object.fromEntries(TRANSPORTS.map((name) => [name, servers[name].config])),
  });
  const keepers = async () => JSON.parse((await project.dev(["status", "--format", "json"])).stdout).keepers;
  const seenKeepers = new Set();
  const outcomes = {};
  try {
    await project.init();
    const seed = Number(process.env.TMCP_FUZZ_SEED ?? 20270102);
    for (const [serial, plan] of fc.sample(plans, { seed, numRuns: CALLS, unbiased: true }).entries()) {
      const { transport, kept, format, fault, repeats, share } = plan;
      const server = servers[transport];
      const expected = { content: [{ type: "text", text: `call ${serial} 語😀 `.repeat(repeats) }] };
      const [tool, args] = script(plan, JSON.stringify(expected));
      const keeper =
        fault === "kill keeper" && kept ? (await keepers()).find((it) => it.server === transport) : undefined;
      const running = project.start(
        "tmcp",
        ["call", `${transport}__${tool}`, "-", "--format", format, "--timeout", tool === "raw" ? "30" : "0.3"],
        {
          input: JSON.stringify({ ...args, serial }),
          env: { TMCP_KEEP_ALIVE: kept ? "120" : "0" },
          timeout: HANG_MS,
          killSignal: "SIGKILL",
        },
      );
      const victim = () =>
        fault === "kill server" && transport === "stdio" ? server.pids().filter(isRunning).at(-1) : keeper?.pid;
      if (fault.startsWith("kill")) {
        await new Promise((resolve) => setTimeout(resolve, keeper ? share / 2 : share * 2));
        const pid = victim();
        if (pid) await project.sh(`kill -9 ${pid}`);
      }
      const { code, signal, stdout, stderr } = await running.done;

      const label = `call ${serial} ${JSON.stringify(plan)}: exit ${code} ${stderr}`;
      const runs = timesRun(server, serial);
      assert.equal(signal, null, label);
      assertWithinBudget({ stdout, stderr });
      assert.ok({ 0: [1], 5: [0], 6: [0, 1] }[code]?.includes(runs), `${label} ran ${runs} times`);
      if (code === 0)
        assert.deepEqual(format === "json" ? unmark(JSON.parse(stdout)) : rebuild(stdout), expected, label);
      else
        assert.equal(format === "json" ? stdout : events(stdout).at(-1).type, format === "json" ? "" : "error", label);
      if (["cut", "stall", "garbage"].includes(fault)) assert.equal(code, 6, label);
      if (fault === "none" && code !== 0) assert.fail(label);
      if (keeper) seenKeepers.add(keeper.pid);
      outcomes[code] = (outcomes[code] ?? 0) + 1;
    }
    for (const { pid } of await keepers()) seenKeepers.add(pid);
  } finally {
    await project.dev(["stop"]);
    await Promise.all(Object.values(servers).map((server) => server.stop()));
  }
  await until(() => ![...servers.stdio.pids(), ...seenKeepers].some(isRunning), "every process to end");
  const serials = Object.values(servers).flatMap((server) =>
    server.calls().map(({ params }) => params.arguments.serial),
  );
  assert.equal(new Set(serials).size, serials.length);
  assert.ok(outcomes[0] > 0 && outcomes[6] > 0);
  console.log(`exit codes: ${JSON.stringify(outcomes)}`);
});

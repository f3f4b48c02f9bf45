// npm run bench [-- SECTION…] [--no-peers] [--write]. `--write` puts a whole run's tables and chart into the manual.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { benchGateway } from "./gateway.ts";
import { benchFifty, benchFormats } from "./large.ts";
import { chart, markdown, type Table, verdict } from "./report.ts";
import { built, openStage, type Stage } from "./stage.ts";
import { benchStartup } from "./startup.ts";
import { benchSustained } from "./sustained.ts";

const SECTIONS: Record<string, (stage: Stage) => Table | Promise<Table>> = {
  commands: benchStartup,
  fifty: benchFifty,
  formats: benchFormats,
  sustained: benchSustained,
  async gateway() {
    const rows = (await benchGateway(built(""))).map(({ name, value, target, met }) => [
      name,
      value,
      verdict(target, met),
    ]);
    return { title: "The gateway", head: ["Work", "Result", "Target"], rows };
  },
};
const PAGE = "docs/performance.md";

const options = { write: { type: "boolean" }, "no-peers": { type: "boolean" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.some((name) => !(name in SECTIONS)) || (values.write && positionals.length > 0)) {
  throw new Error(`The sections are ${Object.keys(SECTIONS).join(", ")}, and --write needs all of them.`);
}

const machine = `Measured on ${process.platform} ${process.arch}, ${cpus().length} cores of ${cpus()[0]?.model}, with Bun ${Bun.version}.`;
console.log(`${machine}\n`);
const stage = await openStage(!values["no-peers"]);
const tables: Table[] = [];
try {
  for (const [name, bench] of Object.entries(SECTIONS)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    tables.push(await bench(stage));
    console.log(`${markdown(tables.at(-1) as Table)}\n`);
  }
} finally {
  stage.close();
}

if (values.write) {
  const results = `## Results\n\n${machine}\n\n${tables.map(markdown).join("\n\n")}\n\n`;
  writeFileSync(
    PAGE,
    readFileSync(PAGE, "utf8").replace(/^## Results\n[\s\S]*?(?=^## )/m, () => results),
  );
  execFileSync("biome", ["format", "--write", PAGE]);
  const bars = tables.find((table) => table.bars)?.bars;
  if (bars) writeFileSync("docs/speed.svg", chart(bars));
}

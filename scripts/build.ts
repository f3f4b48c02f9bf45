import { parseArgs } from "node:util";
import { compile, ROLES } from "./compile.ts";

const { values, positionals } = parseArgs({ options: { bytecode: { type: "boolean" } }, allowPositionals: true });

for (const role of ROLES.filter((name) => positionals.length === 0 || positionals.includes(name))) {
  const outfile = values.bytecode ? `dist/bytecode/${role}` : `dist/${role}`;
  await compile(`bin/${role}.ts`, outfile, values.bytecode ? "bytecode" : "aot");
  console.log(`built ${outfile}`);
}

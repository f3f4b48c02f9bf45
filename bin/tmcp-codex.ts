import process from "node:process";
import { main } from "../src/codex/main.ts";

main(process.argv.slice(2)).then((exitCode) => process.exit(exitCode));

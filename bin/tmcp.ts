import { main } from "../src/agent/main.ts";

process.exit(await main(process.argv.slice(2)));

import { main } from "../src/dev/main.ts";

process.exit(await main(process.argv.slice(2)));

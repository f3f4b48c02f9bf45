import { join } from "node:path";

export async function startBenchServer(): Promise<{ script: string; origin: string; stop(): void }> {
  const script = join(import.meta.dirname, "server.ts");
  const child = Bun.spawn([process.execPath, script], { stdout: "pipe" });
  const { value } = await child.stdout.getReader().read();
  return { script, origin: `http://127.0.0.1:${new TextDecoder().decode(value).trim()}`, stop: () => child.kill() };
}

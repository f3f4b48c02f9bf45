import { existsSync } from "node:fs";
import { split } from "shlex";
import { runtime } from "#runtime";

/** Opens a URL with $BROWSER or the system's opener. False if that could not start or reported an error. */
export async function openBrowser(url: URL): Promise<boolean> {
  try {
    const words = browserCommand();
    const argv = words.includes("%s") ? words.map((word) => (word === "%s" ? url.href : word)) : [...words, url.href];
    const { code } = await runtime.spawnDetached(argv, { cwd: process.cwd(), env: process.env });
    return code === 0;
  } catch {
    return false;
  }
}

function browserCommand(): string[] {
  const chosen = process.env.BROWSER?.trim();
  if (!chosen) return [process.platform === "darwin" ? "open" : "xdg-open"];
  return existsSync(chosen) ? [chosen] : split(chosen);
}

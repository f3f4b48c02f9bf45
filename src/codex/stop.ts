import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { signalGroup } from "../process-group.ts";

// Codex exits within 100 ms of SIGTERM. A client may kill this server 4 s after closing its stdin.
const WAIT_MS = { SIGTERM: 2000, SIGKILL: 300 };
const POLL_MS = 20;

/** Ends the process group that `leader` heads and those of its descendants: SIGTERM first, then SIGKILL. */
export async function stopGroup(leader: number): Promise<void> {
  if (!signalGroup(leader, 0)) return;
  // Codex gives each command a session of its own. Once Codex has gone, nothing links them to it.
  let groups = descendantGroups(leader, await listProcesses());
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    groups = groups.filter((group) => signalGroup(group, signal));
    for (let waited = 0; groups.length > 0 && waited < WAIT_MS[signal]; waited += POLL_MS) {
      await sleep(POLL_MS);
      groups = groups.filter((group) => signalGroup(group, 0));
    }
  }
}

/** `table` has a line of "pid parent group" for each process. */
export function descendantGroups(leader: number, table: string): number[] {
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) *$/gm)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
  const family = new Set(rows.filter((row) => row.group === leader));
  for (const member of family) {
    for (const row of rows) if (row.parent === member.pid) family.add(row);
  }
  // To kill(), groups 0 and 1 mean this server's own group and every process.
  return [...new Set([leader, ...[...family].map((row) => row.group)])].filter((group) => group > 1);
}

/** Empty where there is no `ps`, which leaves Codex's own group to be stopped. */
function listProcesses(): Promise<string> {
  return new Promise((resolve) => {
    const columns = ["-o", "pid=", "-o", "ppid=", "-o", "pgid="];
    execFile("ps", ["-A", ...columns], { timeout: 1000 }, (error, table) => resolve(error ? "" : table));
  });
}

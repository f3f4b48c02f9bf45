import { statSync } from "node:fs";
import { Failure } from "../failure.ts";
import { loadProject, type Project } from "./project.ts";

/** A file's time moves in ticks, so a second edit within one would go unseen. */
const TICK_MS = 50;

/** For a process that makes many calls: gives the project as it is now, reading its files again only after a change. */
export function watchProject(first: Project): () => Project {
  let project = first;
  let seen: string | undefined;
  return () => {
    const stats = project.files.map((path) => statSync(path, { throwIfNoEntry: false }));
    // Deno gives ctime in whole seconds, so mtime counts too.
    const state = stats.map((file) => file && `${file.ino} ${file.size} ${file.ctimeMs} ${file.mtimeMs}`).join();
    if (state === seen) return project;
    const now = Date.now();
    const next = loadProject(first.directory, first.pin);
    // The search goes on upwards, and a parent project's tools are not the ones that this process was given.
    if (first.pin === undefined && next.root !== first.root) {
      throw new Failure("setup", `${first.files[0]} is gone. Restore it, or run tmcp-dev init.`);
    }
    project = next;
    seen = stats.some((file) => file && Math.abs(now - Math.max(file.ctimeMs, file.mtimeMs)) < TICK_MS)
      ? undefined
      : state;
    return project;
  };
}

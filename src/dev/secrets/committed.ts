import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { relative } from "node:path";
import { Failure } from "../../failure.ts";
import { MAX_FILE_BYTES } from "../../limits.ts";
import { placesIn } from "../../manifest/places.ts";
import { definitionsIn } from "../config/definitions.ts";
import { readDocuments } from "../config/documents.ts";
import type { Places } from "../config/places.ts";
import type { Source } from "../config/types.ts";

/** Gives the templates that a server's files hold at git HEAD. */
export function committedValues(places: Places): (sources: Source[]) => Set<string> {
  const read = remembered((path: string) => textAtHead(path, places.root));
  const byFiles = new Map<string, Set<string>>();

  const valuesIn = (sources: Source[]) => {
    try {
      const documents = readDocuments(sources, places.root, read);
      const entries = definitionsIn(documents, { places, read, settings: [] }).flatMap((it) => it.server?.entry ?? []);
      return entries.flatMap(placesIn).map(({ template }) => template);
    } catch (error) {
      // A committed version that cannot be read vouches for nothing.
      if (error instanceof Failure) return [];
      throw error;
    }
  };
  return (sources) => {
    const files = sources.map(({ scope, file }) => `${scope} ${file}`).join("\0");
    const values = byFiles.get(files) ?? new Set(valuesIn(sources));
    byFiles.set(files, values);
    return values;
  };
}

/** Empty for a file that HEAD does not have, and where there is no repository or no git. */
function textAtHead(path: string, root: string): string {
  if (!existsSync(path)) return "";
  const object = `HEAD:./${relative(realpathSync(root), realpathSync(path)).replaceAll("\\", "/")}`;
  const git = spawnSync("git", ["cat-file", "blob", object], { cwd: root, maxBuffer: MAX_FILE_BYTES });
  return git.status === 0 ? new TextDecoder().decode(git.stdout) : "";
}

function remembered(read: (path: string) => string): (path: string) => string {
  const texts = new Map<string, string>();
  return (path) => {
    const text = texts.get(path) ?? read(path);
    texts.set(path, text);
    return text;
  };
}

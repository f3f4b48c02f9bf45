import { resolve, sep } from "node:path";
import { Failure } from "../../failure.ts";
import { isObject, type JsonObject } from "../../json/values.ts";
import { DIALECTS, PLAIN } from "./dialects.ts";
import { parseDocument } from "./documents.ts";
import type { Places } from "./places.ts";
import { type Dialect, type ReadFile, SCOPES, type Source } from "./types.ts";

/** Every place where a client may keep servers, the strongest first. */
export function serverSources(places: Places): Source[] {
  return inScopeOrder(DIALECTS.map((dialect) => ({ dialect, files: dialect.files(places) })));
}

export function switchSources(dialects: Dialect[], places: Places): Source[] {
  return inScopeOrder(dialects.map((dialect) => ({ dialect, files: dialect.switchFiles?.(places) ?? {} })));
}

function inScopeOrder(rows: { dialect: Dialect; files: ReturnType<Dialect["files"]> }[]): Source[] {
  return SCOPES.flatMap((scope) =>
    rows.flatMap(({ dialect, files }) =>
      (files[scope] ?? [])
        // In the home folder, a client's project file is also its user file.
        .filter((file) => scope !== "user" || !files.project?.includes(file))
        .map((file) => ({ file: resolve(file), scope, dialect })),
    ),
  );
}

/** The sources for a file that was named on the command line. */
export function namedSources(path: string, places: Places, read: ReadFile): Source[] {
  const file = resolve(path);
  const text = read(file);
  if (text === undefined) throw new Failure("setup", `There is no file ${file}. Correct the path after --configpath.`);
  const known = serverSources(places).filter((source) => source.file === file);
  if (known.length > 0) return known;

  const dialect = DIALECTS.find((row) => row.path?.test(file.replaceAll(sep, "/"))) ?? dialectByShape(text, file);
  const scopes = dialect.files(places).local ? (["local", "project"] as const) : (["project"] as const);
  return scopes.map((scope) => ({ file, scope, dialect }));
}

function dialectByShape(text: string, file: string): Dialect {
  const isToml = /^[ \t]*\[?[ \t]*mcp_servers\b/m.test(text);
  if (isToml) return DIALECTS.find((dialect) => dialect.toml) ?? PLAIN;
  const marksByWeight = marksOf(parseDocument(text, file));
  const matches = marksByWeight.flatMap((marks) => DIALECTS.filter((row) => row.marks?.some((it) => marks.has(it))));
  return matches[0] ?? PLAIN;
}

/** The keys of the document, then those of its entries, which people copy between clients and so count for less. */
function marksOf(content: JsonObject): Set<unknown>[] {
  const { mcp, mcpServers, ...others } = content;
  if (!isObject(mcpServers)) return [new Set(Object.keys(content))];
  // Beside "mcpServers", neither "mcp" nor "inputs" tells where the servers are.
  const settings = [...Object.keys(others).filter((key) => key !== "inputs"), ...Object.keys(isObject(mcp) ? mcp : {})];
  const entries = Object.values(mcpServers).filter(isObject);
  return [new Set(settings), new Set(entries.flatMap((entry) => [...Object.keys(entry), entry.type]))];
}

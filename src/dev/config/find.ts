import { isDeepStrictEqual } from "node:util";
import { Failure } from "../../failure.ts";
import { readTextFile } from "../../json/file.ts";
import { type Definition, definitionsIn } from "./definitions.ts";
import { readDocuments, serversIn } from "./documents.ts";
import { displayPath, placesFor } from "./places.ts";
import { namedSources, serverSources, switchSources } from "./sources.ts";
import type { FoundConfig, Source } from "./types.ts";

export { displayPath } from "./places.ts";
export { permitsTool } from "./tool-filter.ts";
export type { ConfiguredServer, FoundConfig, InvalidServer } from "./types.ts";

export interface FindOptions {
  root: string;
  /** Also read personal and administrators' files. */
  user?: boolean;
  /** Read this file and no other. */
  configPath?: string;
  /** The servers to keep. None means all. */
  only?: string[];
}

/** Reads the servers that MCP clients are configured with. They come in name order, and paths are absolute. */
export function findServers({ root, user = false, configPath, only = [] }: FindOptions): FoundConfig {
  const places = placesFor(root);
  const isNamed = configPath !== undefined;
  const isWanted = (source: Source) => isNamed || user || source.scope === "project";
  const sources = isNamed ? namedSources(configPath, places, readTextFile) : serverSources(places);

  const documents = readDocuments(sources.filter(isWanted), root, readTextFile);
  const withServers = documents.filter((document) => serversIn(document).length > 0);
  const dialects = isNamed ? [] : unique(withServers.map(({ dialect }) => dialect));
  const switches = readDocuments(switchSources(dialects, places).filter(isWanted), root, readTextFile);
  const definitions = definitionsIn(withServers, { places, read: readTextFile, settings: [...documents, ...switches] });

  const personal = sources.filter((source) => !isWanted(source) && holdsServers(source, root));
  const found: FoundConfig = {
    servers: [],
    invalid: [],
    notes: [],
    files: unique(withServers.map(({ file }) => file)),
    personalFiles: unique(personal.map(({ file }) => file)),
  };
  const hasOriginal = withServers.some(({ dialect, scope }) => scope === "project" && !dialect.isCopy);
  for (const name of chosenNames(unique(definitions.map((it) => it.name)).sort(), only, found)) {
    const rivals = definitions.filter((definition) => definition.name === name);
    settle(rivals, found, root, hasOriginal);
  }
  return found;
}

/** Adds the strongest of one name's definitions to the result, and says what became of the others. */
function settle(rivals: Definition[], found: FoundConfig, root: string, hasOriginal: boolean): void {
  const fileOf = ({ document }: Definition) =>
    displayPath(document.file, root) + (document.scope === "local" ? " (this project's section)" : "");
  const subject = (definition: Definition) => `Server "${definition.name}" in ${fileOf(definition)}`;
  const [winner, ...losers] = rivals.filter(({ server, fault }) => server ?? fault);

  for (const definition of rivals.filter((rival) => !losers.includes(rival))) {
    found.notes.push(...definition.remarks.map((remark) => `${subject(definition)} ${remark}`));
  }
  if (winner === undefined) return;
  const { name, server, fault, document } = winner;
  if (server) found.servers.push(server);
  else found.invalid.push({ name, file: document.file, message: `${subject(winner)} is invalid: ${fault}` });

  const different = losers.filter((loser) => !isDeepStrictEqual(meaning(loser), meaning(winner))).map(fileOf);
  if (different.length > 0) {
    found.notes.push(`Server "${name}" is defined differently in ${different.join(" and ")}; ${fileOf(winner)} wins.`);
  }
  if (document.dialect.isCopy && hasOriginal) {
    found.notes.push(`${subject(winner)} is in no other project file. If you removed it there, remove it here too.`);
  }
}

function meaning({ server, fault }: Definition): unknown {
  if (server === undefined) return fault;
  // An untyped URL is tried as Streamable HTTP first, so naming that transport is no disagreement.
  return [{ transport: "http", ...server.entry }, server.enabled, server.allowTools, server.denyTools];
}

function chosenNames(known: string[], only: string[], { personalFiles }: FoundConfig): string[] {
  const unknown = only.filter((name) => !known.includes(name));
  if (unknown.length === 0) return only.length === 0 ? known : known.filter((name) => only.includes(name));
  const quoted = (names: string[]) => names.map((name) => `"${name}"`).join(", ");
  const choices = known.length > 0 ? `Choose from ${quoted(known)}.` : "No config file defines any.";
  const hint = personalFiles.length > 0 ? " Add --user to read your personal files too." : "";
  throw new Failure("usage", `There is no server named ${quoted(unknown)}. ${choices}${hint}`);
}

function holdsServers(source: Source, root: string): boolean {
  try {
    return readDocuments([source], root, readTextFile).some((document) => serversIn(document).length > 0);
  } catch (error) {
    // A run that does not use a file must not fail because of it.
    if (error instanceof Failure) return false;
    throw error;
  }
}

function unique<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}

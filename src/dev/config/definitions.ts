import { Failure } from "../../failure.ts";
import { isObject, type JsonObject } from "../../json/values.ts";
import { misspelt } from "../../output/suggest.ts";
import { serversIn } from "./documents.ts";
import { EntryError, mergeKeys } from "./fields.ts";
import { normalise } from "./normalise.ts";
import type { Places } from "./places.ts";
import { isOffInEntry, isOffInSettings } from "./switches.ts";
import { toolFilterFor } from "./tool-filter.ts";
import type { ConfiguredServer, Document, Layer, ReadFile } from "./types.ts";
import type { Reading } from "./variables.ts";

/** What one client takes a name to mean. With neither a server nor a fault, the entry is skipped. */
export interface Definition {
  name: string;
  document: Document;
  server?: ConfiguredServer;
  fault?: string;
  /** Each continues the sentence "Server X in FILE …". */
  remarks: string[];
}

interface Surroundings {
  places: Places;
  read: ReadFile;
  /** Documents of any dialect that may turn servers and tools off. */
  settings: Document[];
}

/** Every definition in the documents, which come the strongest first, and in that order. */
export function definitionsIn(documents: Document[], surroundings: Surroundings): Definition[] {
  const stacks: { name: string; document: Document; layers: Layer[] }[] = [];
  for (const document of documents) {
    const { dialect } = document;
    for (const [name, raw] of serversIn(document)) {
      const above = dialect.mergesScopes && stacks.find((it) => it.name === name && it.document.dialect === dialect);
      if (above) above.layers.push({ document, raw });
      else stacks.push({ name, document, layers: [{ document, raw }] });
    }
  }
  return stacks.map(({ name, document, layers }) => define(name, document, layers, surroundings));
}

const COMMON_KEYS = ["command", "args", "env", "cwd", "url", "headers", "timeout"];

/** Unknown keys are ordinary, but one that is nearly a known one would be ignored without anyone meaning that. */
function misspellingsIn(fields: JsonObject): string[] {
  const absent = COMMON_KEYS.filter((key) => !Object.hasOwn(fields, key));
  return Object.keys(fields).flatMap((key) => {
    const meant = misspelt(key, absent) ?? absent.find((known) => known === `${key}s` || key === `${known}s`);
    return meant === undefined ? [] : [`has the key "${key}", which is ignored. Did you mean "${meant}"?`];
  });
}

function define(name: string, document: Document, layers: Layer[], surroundings: Surroundings): Definition {
  const { places, read } = surroundings;
  const settings = surroundings.settings.filter(({ dialect }) => dialect === document.dialect);
  const reading: Reading = { document, layers, places, read, remarks: [], editorValues: {}, keptApart: [] };
  const { remarks, editorValues, keptApart } = reading;
  let enabled = !isOffInSettings(name, document.scope, settings);
  try {
    const fields = layers.map(({ raw }) => raw).reduce(mergeKeys);
    if (!isObject(fields)) throw new EntryError(`it is not an object. Write it as {"command": …} or {"url": …}.`);
    enabled &&= !isOffInEntry(fields);
    remarks.push(...misspellingsIn(fields));
    const entry = normalise(fields, reading);
    if (entry === undefined) return { name, document, remarks };

    for (const [variable, written] of enabled ? Object.entries(editorValues) : []) {
      remarks.push(`uses ${written}, which only the editor can answer. tmcp reads the variable ${variable} instead.`);
    }
    const sources = layers.map(({ document: { file, scope, dialect } }) => ({ file, scope, dialect }));
    const origin = { file: document.file, dialect: document.dialect.name, sources, editorValues, keptApart };
    const server = { name, ...origin, enabled, entry, ...toolFilterFor(name, fields, settings) };
    return { name, document, server, remarks };
  } catch (error) {
    if (!(error instanceof EntryError || error instanceof Failure)) throw error;
    // A server that is switched off does not have to work.
    if (!enabled) return { name, document, remarks: [`is off, and is skipped: ${error.message}`] };
    return { name, document, fault: error.message, remarks: [] };
  }
}

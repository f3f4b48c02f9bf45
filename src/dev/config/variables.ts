import { dirname, parse, resolve, sep } from "node:path";
import { isObject, own } from "../../json/values.ts";
import { upperSnake } from "../../manifest/names.ts";
import { expand, literal } from "../../manifest/template.ts";
import { asText, EntryError } from "./fields.ts";
import { builtInValues, type Places } from "./places.ts";
import type { Document, KeptApart, Layer, ReadFile } from "./types.ts";

/** What reading one server's entry needs, and what it learns on the way. */
export interface Reading {
  /** The strongest layer's document. */
  document: Document;
  layers: Layer[];
  places: Places;
  read: ReadFile;
  /** Each continues the sentence "Server X in FILE …". */
  remarks: string[];
  editorValues: Record<string, string>;
  keptApart: KeptApart[];
}

const BRACES = String.raw`\$\{[^{}]*(?:\{[^{}]*\}[^{}]*)?\}|\{env:\w+\}`;
const SYNTAX = {
  braces: new RegExp(`(${BRACES})`),
  shell: new RegExp(String.raw`(${BRACES}|\$[A-Za-z_]\w*)`),
  opencode: new RegExp(String.raw`(${BRACES}|\{file:[^}]+\})`),
};

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const PROJECT_FOLDER = /^(?:workspaceRoot|cwd|CLAUDE_PROJECT_DIR|workspaceFolder:[^-].*)$/;

/** Text, or a reference in the manifest's syntax. */
type Meaning = string | { reference: string };

/** Cuts text at its references: they are at the odd positions. */
export function splitAtReferences(text: string, { document }: Reading): string[] {
  const syntax = document.dialect.variables ?? "braces";
  return syntax === "none" ? [text] : text.split(SYNTAX[syntax]);
}

/** Rewrites a dialect's text as a manifest template. `${NAME}` stays text for the names in `leftToServer`. */
export function toTemplate(text: string, reading: Reading, leftToServer: string[] = []): string {
  let template = "";
  let pending = "";
  for (const [index, part] of splitAtReferences(text, reading).entries()) {
    const isText = index % 2 === 0 || leftToServer.some((name) => part === `\${${name}}` || part === `$${name}`);
    const meaning = isText ? part : meaningOf(part, reading);
    if (typeof meaning === "string") {
      pending += meaning;
    } else {
      template += literal(pending) + meaning.reference;
      pending = "";
    }
  }
  return template + literal(pending);
}

export function withHome(template: string): string {
  return template.replace(/^~(?=\/|$)/, () => "${userHome}");
}

/** Reads a file that an entry names. Its path is expanded now, since its text becomes part of the entry. */
export function readNamedFile(pathTemplate: string, folder: string, { places, read }: Reading): string {
  const expanded = expand(withHome(pathTemplate), ({ name, fallback }) => {
    const value = own(builtInValues(places), name) || own(places.env, name) || fallback;
    if (value === undefined) throw new EntryError(`a file's path needs the variable ${name}. Set it.`);
    return value;
  });
  const path = resolve(folder, expanded);
  const text = read(path);
  if (text === undefined)
    throw new EntryError(`it reads ${path}, which does not exist. Create it or correct the path.`);
  return text;
}

export function variableReference(name: string, suffix = ""): string {
  if (VARIABLE_NAME.test(name)) return `\${${name}${suffix}}`;
  throw new EntryError("a variable's name may hold only letters, digits and _. Give the name, not the value.");
}

function meaningOf(written: string, reading: Reading): Meaning {
  const body = written.replace(/^\$?\{|^\$|\}$/g, "");
  if (body === "/" || body === "pathSeparator") return sep;
  if (PROJECT_FOLDER.test(body)) return { reference: "${workspaceFolder}" };
  const [, kind, subject = ""] = /^(file|input|config|command):(?!-)(.+)$/s.exec(body) ?? [];
  if (kind === "file") return fileContents(subject, reading);
  if (kind !== undefined) return editorValue(kind, subject, reading);

  const [, prefix, name = "", fallback = ""] = /^(env:(?!-))?(.*?)(:-.*)?$/s.exec(body) ?? [];
  // Such as ${1} or ${name%.*} in a shell script.
  if (prefix === undefined && !VARIABLE_NAME.test(name)) return written;
  if (fallback.includes("}")) {
    throw new EntryError(`the default of ${name} holds braces, and references do not nest. Use a plain default.`);
  }
  return { reference: variableReference(name, fallback) };
}

function fileContents(path: string, reading: Reading): string {
  // In a merged entry, a relative path belongs to the file that wrote it.
  const writer = reading.layers.find(({ raw }) => mentions(raw, `file:${path}}`))?.document ?? reading.document;
  const value = readNamedFile(toTemplate(path, reading), dirname(writer.file), reading).trim();
  reading.keptApart.push({ name: parse(path).name, value, isPassword: false });
  return value;
}

function mentions(value: unknown, text: string): boolean {
  if (typeof value === "string") return value.includes(text);
  return typeof value === "object" && value !== null && Object.values(value).some((item) => mentions(item, text));
}

/** Only the editor knows its prompts' answers, settings and commands, so a variable stands in for each. */
function editorValue(kind: string, id: string, reading: Reading): Meaning {
  const { inputs } = reading.document.content;
  const declared = kind === "input" && Array.isArray(inputs) ? inputs.filter(isObject) : [];
  const input = declared.find((candidate) => candidate.id === id);
  if (input?.default != null) {
    const value = asText(input.default, `the default of the input "${id}"`);
    if (input.password === true) reading.keptApart.push({ name: id, value, isPassword: true });
    return value;
  }

  const alike = declared.filter((candidate) => upperSnake(String(candidate.id)) === upperSnake(id));
  const rank = input ? alike.indexOf(input) : 0;
  const name = ["TMCP", upperSnake(kind), ...(rank > 0 ? [rank + 1] : []), upperSnake(id)].join("_");
  reading.editorValues[name] = `\${${kind}:${id}}`;
  return { reference: variableReference(name) };
}

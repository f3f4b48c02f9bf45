/**
 * A template is text with references:
 *
 *   ${NAME}            a variable that must be set
 *   ${NAME:-text}      `text` when the variable is unset or empty
 *   ${NAME?}           when unset, the whole `env` or `headers` entry is left out
 *   ${$}               a dollar sign, for text that would read as a reference
 *
 * `workspaceFolder`, `workspaceFolderBasename` and `userHome` are built in.
 */
const REFERENCE = /\$\{(?:\$|([A-Za-z_]\w*)(?::-([^}]*)|(\?))?)\}/g;

export const BUILT_IN_NAMES = ["workspaceFolder", "workspaceFolderBasename", "userHome"];

export interface Reference {
  name: string;
  fallback: string | undefined;
  optional: boolean;
  /** Where it starts in the template. */
  offset: number;
}

/** Replaces each reference with what `valueOf` gives for it. A substituted value is not expanded again. */
export function expand(template: string, valueFor: (reference: Reference) => string): string {
  if (!template.includes("${")) return template;
  return template.replace(
    REFERENCE,
    (_match, name: string | undefined, fallback: string | undefined, optional: string | undefined, offset: number) =>
      name === undefined ? "$" : valueFor({ name, fallback, optional: optional !== undefined, offset }),
  );
}

export function referencesIn(template: string): Reference[] {
  const references: Reference[] = [];
  expand(template, (reference) => {
    references.push(reference);
    return "";
  });
  return references;
}

/** The template that expands to exactly this text. */
export function literal(text: string): string {
  return text.split("${").join("${$}{");
}

import { expand, literal, type Reference } from "../../manifest/template.ts";

/** Stands for a reference while patterns run over a template. No argument, variable or header can hold it. */
export const MASK = "\0";

/** A template as the text that it expands to, with one `MASK` for each reference. */
export interface Masked {
  text: string;
  /** By position in `text`. */
  references: Map<number, Reference>;
}

export interface Span {
  start: number;
  end: number;
}

export function mask(template: string): Masked {
  const references = new Map<number, Reference>();
  const text = expand(template, (reference) => {
    references.set(expand(template.slice(0, reference.offset), () => MASK).length, reference);
    return MASK;
  });
  return { text, references };
}

/** The template for part of the text, with each run of text and each reference rewritten. */
export function unmask(
  { text, references }: Masked,
  { start, end }: Span,
  rewriteText: (run: string, afterReference: Reference | undefined) => string = literal,
  rewriteReference: (reference: Reference) => string = written,
): string {
  let template = "";
  let from = start;
  const runUpTo = (to: number) => (to > from ? rewriteText(text.slice(from, to), references.get(from - 1)) : "");
  for (const [position, reference] of references) {
    if (position < start || position >= end) continue;
    template += runUpTo(position) + rewriteReference(reference);
    from = position + 1;
  }
  return template + runUpTo(end);
}

export function written({ name, fallback, optional }: Reference): string {
  return `\${${name}${fallback === undefined ? "" : `:-${fallback}`}${optional ? "?" : ""}}`;
}

import type { OutputUnit } from "@cfworker/json-schema";

const MAX_ALTERNATIVES = 4;
const MISMATCHES = ["type", "enum", "const"];

/** Gives a fault in words, or undefined for one that is not worth telling. */
type Describe = (error: OutputUnit) => string | undefined;

/** The validator lists the faults of every alternative one after another, but only one alternative has to be met. */
export function problemsIn(errors: OutputUnit[], describe: Describe): string[] {
  const problems: string[] = [];
  for (let index = 0; index < errors.length; ) {
    const error = errors[index++] as OutputUnit;
    const fitsNone = error.keyword === "anyOf" || (error.keyword === "oneOf" && error.error.includes("(0 "));
    const forms = new Map<string, OutputUnit[]>();
    const prefix = `${error.keywordLocation}/`;
    for (let next = errors[index]; fitsNone && next?.keywordLocation.startsWith(prefix); next = errors[++index]) {
      const form = next.keywordLocation.slice(prefix.length).split("/")[0] ?? "";
      forms.get(form)?.push(next) ?? forms.set(form, [next]);
    }
    problems.push(...(fitsNone ? choiceAmong([...forms.values()], describe) : [describe(error) ?? []].flat()));
  }
  return [...new Set(problems)];
}

function choiceAmong(forms: OutputUnit[][], describe: Describe): string[] {
  // A type or a tag that is right for another form shows that this one was not meant.
  const isMeant = (errors: OutputUnit[]): boolean =>
    !errors.some((error) => MISMATCHES.includes(error.keyword) && describe(error) === undefined);
  const lists = (forms.some(isMeant) ? forms.filter(isMeant) : forms)
    .map((errors) => problemsIn(errors, describe))
    .filter((problems) => problems.length > 0);
  const [first = []] = lists;
  const shared = first.filter((problem) => lists.every((problems) => problems.includes(problem)));
  if (shared.length > 0 || lists.length === 0) return shared;
  const shown = lists.slice(0, MAX_ALTERNATIVES).map((problems) => problems.join(" and "));
  return [`either ${[...shown, ...(lists.length > MAX_ALTERNATIVES ? ["…"] : [])].join(", or ")}`];
}

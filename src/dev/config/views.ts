import { own } from "../../json/values.ts";
import type { ResolvedServer } from "../../manifest/resolve.ts";
import { expand } from "../../manifest/template.ts";
import type { ServerEntry } from "../../manifest/types.ts";
import type { Extracted } from "../secrets/extract.ts";
import { written } from "../secrets/masked.ts";
import { withoutUnset } from "./fields.ts";
import { builtInValues, placesFor } from "./places.ts";

const HIDDEN = "***";

/** An entry for display: secrets are hidden, paths are filled in, and variables keep their names. */
export function maskedEntry({ entry, secrets }: Extracted, root: string): ServerEntry {
  const builtIn = builtInValues(placesFor(root));
  const show = (template: string) =>
    expand(template, (reference) => {
      if (own(secrets, reference.name) === undefined) return own(builtIn, reference.name) ?? written(reference);
      return reference.name.startsWith("TMCP_") ? HIDDEN : written({ ...reference, fallback: HIDDEN });
    });
  const showAll = (record: object) => Object.fromEntries(Object.entries(record).map(([key, it]) => [key, show(it)]));
  const { command, args, cwd, env, url, headers, oauth } = entry;
  return withoutUnset({
    ...entry,
    command: command && show(command),
    args: args?.map(show),
    cwd: cwd && show(cwd),
    env: env && showAll(env),
    url: url && show(url),
    headers: headers && showAll(headers),
    oauth: oauth && showAll(oauth),
  });
}

/** An entry with the values that the server would get, in the fields that its file sets. */
export function revealedEntry({ entry, launch, endpoint }: ResolvedServer): ServerEntry {
  const unlessEmpty = (record?: Record<string, string>) => (Object.keys(record ?? {}).length > 0 ? record : undefined);
  return withoutUnset({
    ...entry,
    command: launch?.command,
    args: entry.args && launch?.args,
    cwd: entry.cwd && launch?.cwd,
    env: unlessEmpty(launch?.env),
    url: endpoint?.url,
    headers: unlessEmpty(endpoint?.headers),
    oauth: entry.oauth && endpoint?.oauth,
  });
}

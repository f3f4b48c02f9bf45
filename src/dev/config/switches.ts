import type { JsonObject } from "../../json/values.ts";
import { booleanField, valueAt } from "./fields.ts";
import type { Document, KeyPath, Scope } from "./types.ts";

export function isOffInEntry(fields: JsonObject): boolean {
  return booleanField(fields, "enabled") === false || booleanField(fields, "disabled") === true;
}

/** Whether any of a client's settings turns off its server of this name and scope. */
export function isOffInSettings(name: string, scope: Scope, settings: Document[]): boolean {
  return settings.some(({ content, dialect }) => {
    const { offList, projectOffList, onList, enablementMap } = dialect.switches ?? {};
    return (
      listAt(content, offList)?.includes(name) ||
      (scope === "project" && listAt(content, projectOffList)?.includes(name)) ||
      listAt(content, onList)?.includes(name) === false ||
      (enablementMap && valueAt(content, [...enablementMap, name.toLowerCase(), "enabled"]) === false)
    );
  });
}

export function listAt(content: JsonObject, path: KeyPath | undefined): string[] | undefined {
  const list = path && valueAt(content, path);
  return list == null ? undefined : [list].flat().map(String);
}

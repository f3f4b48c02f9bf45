import { Failure } from "../../failure.ts";
import { type ResolvedServer, resolveServer } from "../../manifest/resolve.ts";
import type { Variables } from "../../manifest/variables.ts";
import type { ConfiguredServer } from "./types.ts";

/** `resolveServer`, whose failure also says which of the editor's values an unset variable stands for. */
export function resolveConfigured(
  server: ConfiguredServer,
  variables: Variables,
  entry = server.entry,
): ResolvedServer {
  try {
    return resolveServer(server.name, entry, variables);
  } catch (error) {
    const unanswered = Object.entries(server.editorValues).filter(([name]) => !variables.get(name, false));
    if (!(error instanceof Failure) || unanswered.length === 0) throw error;
    const meanings = unanswered.map(([name, written]) => `${name} stands for ${written}`).join(", and ");
    throw new Failure(error.code, `${error.message} ${meanings}, which only the editor can answer.`, { cause: error });
  }
}

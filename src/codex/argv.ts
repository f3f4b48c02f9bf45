import { replyLimits } from "./boundary.ts";
import { findFlag, pinnedParameters, type SingleUseParameter } from "./flags.ts";
import type { Call } from "./parameters.ts";
import type { Settings } from "./settings.ts";

export interface IgnoredParameter {
  name: SingleUseParameter;
  value: unknown;
  serverValue: string | true;
  serverFlag: string;
}

/** A call whose output schema is in a file. */
export type PreparedCall = Omit<Call, "output_schema"> & { output_schema?: string };

/** Leaves out what the server already sets. After `resume`, Codex accepts the same flags again. */
export function dropPinned(call: Call, settings: Settings): { kept: Call; ignored: IgnoredParameter[] } {
  const kept = { ...call };
  const ignored: IgnoredParameter[] = [];
  for (const [name, flag] of call.thread_id ? [] : pinnedParameters(settings.flags)) {
    if (call[name])
      ignored.push({ name, value: call[name], serverValue: flag.value ?? true, serverFlag: flag.written });
    delete kept[name];
  }
  return { kept, ignored };
}

export function buildArgv(call: PreparedCall, settings: Settings): [string, ...string[]] {
  return [
    settings.command,
    "exec",
    ...settings.args,
    ...(call.thread_id ? resumeArgs(call.thread_id, settings) : []),
    ...each("-C", call.cd),
    ...each("-m", call.model),
    ...each("-c", call.config),
    ...each("--sandbox", call.sandbox),
    ...each("--add-dir", call.add_dir),
    ...each("-p", call.profile),
    ...each("--output-schema", call.output_schema),
    ...(call.ephemeral ? ["--ephemeral"] : []),
    ...(call.skip_git_repo_check ? ["--skip-git-repo-check"] : []),
    // Attached, because a separate -i takes every word up to the next flag.
    ...(call.images ?? []).map((path) => `--image=${path}`),
    ...(call.extra_args ?? []),
    "--json",
    "-",
  ];
}

function resumeArgs(threadId: string, { boundary, flags }: Settings): string[] {
  return [
    ...(boundary ? replyLimits(boundary, flags) : []),
    // Any flag ends the server's list of images, which would otherwise take in "resume".
    ...(findFlag(flags, "--image") ? ["--json"] : []),
    "resume",
    threadId,
  ];
}

function each(flag: string, values: string | string[] = []): string[] {
  return [values].flat().flatMap((value) => [flag, value]);
}

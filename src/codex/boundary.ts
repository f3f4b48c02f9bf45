import { isAbsolute, resolve } from "node:path";
import { Failure } from "../failure.ts";
import { addsProjectSettings, realPath, within } from "./directories.ts";
import { type Flag, findFlag, parseFlags, parseOverride, valuesOf } from "./flags.ts";
import type { Call } from "./parameters.ts";

/** A sandbox set on the server's command line. A call gets only what is known not to widen it. */
export interface Boundary {
  /** Any mode but the two known ones gets the limits of both. */
  mode: string;
  directory: string;
  /** The server's `--add-dir` values, as written. */
  addedDirectories: string[];
  /** Links are followed once, at start-up, so that a link made later cannot move a root. */
  roots: string[];
}

const ROOTS_KEY = "sandbox_workspace_write.writable_roots";

const SAFE_FLAGS = [
  "--color",
  "--config",
  "--ephemeral",
  "--image",
  "--model",
  "--output-schema",
  "--skip-git-repo-check",
  "--strict-config",
  "--thread-source",
];

const SAFE_CONFIG_KEYS = [
  "compact_prompt",
  "developer_instructions",
  "instructions",
  "model",
  "model_auto_compact_token_limit",
  "model_context_window",
  "model_reasoning_effort",
  "model_reasoning_summary",
  "model_verbosity",
  "personality",
  "service_tier",
  "tool_output_token_limit",
];

// Codex itself runs outside the sandbox, where PATH, NODE_OPTIONS, CODEX_HOME, TMPDIR and countless others take effect.
const SAFE_VARIABLES = ["CI", "LANG", "LC_ALL", "NO_COLOR", "RUST_BACKTRACE", "RUST_LOG", "TZ"];

export function findBoundary(flags: Flag[], directory: string): Boundary | undefined {
  const overrides = valuesOf(flags, "--config").map(parseOverride);
  const configured = (name: string) => overrides.findLast(({ key }) => key === name)?.value;
  const mode =
    findFlag(flags, "--sandbox")?.value ??
    (findFlag(flags, "--approve-for-me") && "workspace-write") ??
    (configured("default_permissions") === undefined ? configured("sandbox_mode") : "default_permissions");
  if (mode === undefined || mode === "danger-full-access") return undefined;

  const addedDirectories = valuesOf(flags, "--add-dir");
  const roots = [".", ...addedDirectories].flatMap((path) => realPath(resolve(directory, path)) ?? []);
  return { mode, directory, addedDirectories, roots };
}

/** Returns the call with its directories as the real paths that were checked, or refuses it. */
export function confine(call: Call, boundary: Boundary): Call {
  const limits = describeBoundary(boundary);
  const refuse = (parameter: keyof typeof limits, what: string): never => {
    const problem = `\`${parameter}\` ${JSON.stringify(what)} could widen this server's ${boundary.mode} sandbox.`;
    throw new Failure("usage", `refused: ${problem} ${limits[parameter]}`);
  };

  if (call.thread_id && limits.thread_id) refuse("thread_id", call.thread_id);
  if (call.profile) refuse("profile", call.profile);
  if (call.sandbox && !allowedModes(boundary).includes(call.sandbox)) refuse("sandbox", call.sandbox);
  for (const name of Object.keys(call.env ?? {})) if (!SAFE_VARIABLES.includes(name)) refuse("env", name);

  const extraFlags = parseFlags(call.extra_args ?? []);
  for (const { name, value, written } of extraFlags) {
    if (!SAFE_FLAGS.includes(name) || value?.startsWith("-")) refuse("extra_args", written);
  }
  for (const { key } of [...(call.config ?? []), ...valuesOf(extraFlags, "--config")].map(parseOverride)) {
    if (!SAFE_CONFIG_KEYS.includes(key)) refuse("config", key);
  }

  const cd = call.cd && (confineDirectory(call.cd, boundary) ?? refuse("cd", call.cd));
  const base = resolve(boundary.directory, cd ?? ".");
  const writable = boundary.mode === "workspace-write" ? boundary.roots : [];
  const add_dir = call.add_dir?.map((path) => within(writable, resolve(base, path)) ?? refuse("add_dir", path));
  return { ...call, cd, add_dir };
}

/**
 * Flags for before `resume`. A thread may have begun anywhere, and keeps its directory and its added directories
 * as writable roots unless it is given both -C and a list of roots.
 */
export function replyLimits(boundary: Boundary, serverFlags: Flag[]): string[] {
  if (!writesToDirectory(boundary)) return [];
  const setsRoots = valuesOf(serverFlags, "--config").some((override) => parseOverride(override).key === ROOTS_KEY);
  return [
    ...(findFlag(serverFlags, "--cd") ? [] : ["-C", boundary.directory]),
    ...(setsRoots ? [] : ["-c", `${ROOTS_KEY}=[]`]),
  ];
}

function confineDirectory(cd: string, boundary: Boundary): string | undefined {
  if (!writesToDirectory(boundary)) return cd;
  const { roots, directory, addedDirectories } = boundary;
  const real = within(roots, resolve(directory, cd));
  if (real === undefined || addsProjectSettings(roots, directory, real)) return undefined;
  // Codex resolves the server's own relative --add-dir against the call's directory.
  return addedDirectories.every((path) => isAbsolute(path) || within(roots, resolve(real, path))) ? real : undefined;
}

/** Whether Codex's working directory decides what it may write. */
function writesToDirectory(boundary: Boundary): boolean {
  return boundary.mode !== "read-only";
}

/** What each parameter may hold, for the tools' schemas and for refusals. */
export function describeBoundary(boundary: Boundary) {
  const only = (allowed: string[]) => `This server allows ${allowed.length ? `only ${allowed.join(", ")}` : "none"}.`;
  const inside = `This server allows only existing, unhidden directories in ${boundary.roots.join(", ")}.`;
  const cdLimits = [inside, "A subdirectory must have no .codex settings of its own."];
  if (!boundary.addedDirectories.every(isAbsolute)) cdLimits.push("Each relative --add-dir must stay inside.");
  return {
    cd: writesToDirectory(boundary) ? cdLimits.join(" ") : "This server allows any.",
    add_dir: boundary.mode === "workspace-write" ? inside : only([]),
    sandbox: only(allowedModes(boundary)),
    profile: only([]),
    // Under other modes, replyLimits cannot take away a thread's added directories.
    ...(allowedModes(boundary).length === 0 && { thread_id: "This server allows no replies unless given --sandbox." }),
    config: only(SAFE_CONFIG_KEYS),
    extra_args: only(SAFE_FLAGS),
    env: only(SAFE_VARIABLES),
  };
}

function allowedModes({ mode }: Boundary): string[] {
  const widening = ["read-only", "workspace-write"];
  return widening.slice(0, widening.indexOf(mode) + 1);
}

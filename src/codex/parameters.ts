import * as z from "zod";
import { Failure } from "../failure.ts";
import { type JsonObject, own } from "../json/values.ts";

const text = z.string().refine((value) => !value.includes("\0"), "must not contain a NUL character");
const flagValue = text.min(1).refine((value) => !value.startsWith("-"), 'must not start with "-"');
const override = flagValue.refine((value) => value.includes("="), "must have the form key=value");
const variableName = z.string().refine((name) => /^[^=\0]+$/.test(name));

// Codex takes any other text for a thread's name, and starts a new thread when none has that name.
const UUID = /^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/;

const prompt = z.string().min(1).describe("The task or question for Codex.");

const newThreadOptions = z.object({
  cd: flagValue.describe("Working directory (-C). Default: the server's."),
  sandbox: z
    .enum(["read-only", "workspace-write", "danger-full-access"])
    .describe("What Codex's commands may change (--sandbox). Default: as Codex is configured."),
  add_dir: z.array(flagValue).describe("More writable directories (--add-dir)."),
  profile: flagValue.describe("Codex configuration profile (-p)."),
});

const turnOptions = z.object({
  model: flagValue.describe("Model name (-m)."),
  config: z.array(override).describe('Codex settings as key=value (-c), such as "model_reasoning_effort=high".'),
  ephemeral: z.boolean().describe("Do not save the thread (--ephemeral). An unsaved thread takes no reply."),
  skip_git_repo_check: z.boolean().describe("Allow a directory outside any git repository (--skip-git-repo-check)."),
  images: z.array(flagValue).describe("Paths of images to attach to the prompt (-i)."),
  output_schema: z
    .union([z.record(z.string(), z.unknown()), flagValue], "must be a JSON Schema object or the path of one")
    .describe("JSON Schema for the final message, as an object or a file's path (--output-schema)."),
  extra_args: z.array(text).describe("More flags for codex exec, one word each. Leave out --json and the prompt."),
  env: z.record(variableName, text).describe("Variables to add to Codex's environment."),
  timeout_seconds: z.int().min(30).max(3600).describe("Stop Codex after this many seconds."),
});

export const PARAMETERS = {
  codex: z.strictObject({ prompt, ...newThreadOptions.partial().shape, ...turnOptions.partial().shape }),
  "codex-reply": z.strictObject({
    thread_id: z
      .string()
      .regex(UUID, "names no thread: give the UUID from an earlier result")
      .describe("The thread_id in an earlier result."),
    prompt,
    ...turnOptions.partial().shape,
  }),
};

export type ToolName = keyof typeof PARAMETERS;

/** The arguments of either tool. Only a reply has a `thread_id`. */
export type Call = z.infer<typeof PARAMETERS.codex> & { thread_id?: string };

/** Where each parameter of `codex mcp-server` went. */
const REPLACEMENTS: Record<string, string> = {
  cwd: "cd",
  threadId: "thread_id",
  conversationId: "thread_id",
  "approval-policy": "config",
  "base-instructions": "config",
  "developer-instructions": "config",
  "compact-prompt": "config",
};

export function parseCall(tool: string, args: JsonObject): Call {
  const schema = own<(typeof PARAMETERS)[ToolName]>(PARAMETERS, tool);
  if (!schema) throw new Failure("usage", `unknown tool: ${tool}. The tools are codex and codex-reply.`);

  const known = Object.keys(schema.shape);
  const unknown = Object.keys(args).filter((name) => !known.includes(name));
  if (unknown.length > 0) throw invalid(unknown.map((name) => describeUnknown(name, tool, known)).join(" "));

  // Models often fill a parameter they do not need with null or "".
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null && value !== ""));
  const parsed = schema.safeParse(given, { error: ({ input }) => (input === undefined ? "is required" : undefined) });
  if (parsed.success) return parsed.data;
  throw invalid(parsed.error.issues.map(({ path, message }) => `\`${path.join(".")}\`: ${message}`).join("; "));
}

export function invalid(problem: string): Failure {
  return new Failure("usage", `input validation: ${problem}`);
}

function describeUnknown(name: string, tool: string, known: string[]): string {
  const replacement = own(REPLACEMENTS, name);
  const problem = `unknown parameter \`${name}\``;
  if (!replacement) return `${problem}; ${tool} takes ${known.join(", ")}.`;
  if (known.includes(replacement)) return `${problem}; use \`${replacement}\`.`;
  return `${problem}; use \`${replacement}\`, which only the other tool takes.`;
}

// The crew's tools as the model sees them. Their work is loaded with the first call.
import * as v from "valibot";
import { GENERAL, SCOUT } from "../../agent/definition.ts";
import type { Effect } from "../../permissions/effects.ts";
import { JsonObjectSchema } from "../../protocol/inputs.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { EFFORTS } from "../../protocol/modes.ts";
import { plainName } from "../../tools/intake/fit-input.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { defineTool, type Tool } from "../../tools/tool.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import type { Roster } from "./roster.ts";
import { TRAITS } from "./traits.ts";

/** What crewmates call their lead. */
export const MAIN = "main";

const words = v.pipe(v.string(), v.nonEmpty());
const described = (text: string) => v.optional(v.pipe(v.string(), v.description(text)));
const effort = v.optional(v.picklist(EFFORTS));

export const assignment = v.object({
  description: v.pipe(v.string(), v.description("3-5 words")),
  prompt: words,
  crewmate_type: described(`${GENERAL.name} (default), or ${SCOUT.name} (read-only)`),
  name: v.optional(v.string()),
  model: v.optional(v.string()),
  effort,
  run_in_background: v.optional(v.boolean()),
  cwd: v.optional(v.string()),
  isolation: v.optional(v.picklist(["worktree"])),
  worktree_at: described("git ref; default HEAD"),
  output_schema: v.optional(JsonObjectSchema),
  schema_mode: v.optional(v.picklist(["permissive", "strict"])),
});

const message = v.object({ to: v.pipe(words, v.description("A crewmate's name or id")), message: words });

const resumption = v.object({
  ...message.entries,
  model: v.optional(v.string()),
  effort,
  interrupt: v.optional(v.boolean()),
});

export type Assignment = v.InferOutput<typeof assignment>;
export type Resumption = v.InferOutput<typeof resumption>;

/** Starting a crewmate needs no approval, because each of its own calls is judged. `Crewmate(type)` rules match this. */
export const useOf = (type: string): Effect => ({ kind: "use", subject: type, harmless: true });

export function crewmateEffects({ crewmate_type, cwd }: Assignment, { place }: ToolEnv): Effect[] {
  const folder: Effect[] = cwd ? [{ kind: "read", path: absolutePath(cwd, place), reach: "names" }] : [];
  return [useOf(crewmate_type || GENERAL.name), ...folder];
}

/** The types that Claude Code, Codex and opencode have built in. */
const THEIR_TYPES = [
  [SCOUT.name, "explore explorer plan"],
  [GENERAL.name, "general-purpose general default worker"],
] as const;

/** Puts our type in place of another agent's, unless the roster has one of that name. */
export function withOurType(input: JsonObject, { active }: Roster): JsonObject {
  const type = input.crewmate_type;
  if (typeof type !== "string" || active.has(type)) return input;
  const isMeant = (name: string) => plainName(name) === plainName(type);
  const meant = [...active.keys()].find(isMeant)
    ?? THEIR_TYPES.find(([, names]) => names.split(" ").some(isMeant))?.[0];
  return meant ? { ...input, crewmate_type: meant } : input;
}

export const crewmateTool = (roster: Roster, run: Tool<Assignment>["run"]) =>
  defineTool({
    ...TRAITS.Crewmate,
    description: "Hand a large or parallel task to another agent, and get its report. It sees only your prompt. "
      + "Calls in one reply run at once; give those that edit a worktree each.",
    input: assignment,
    concurrent: true,
    adapt: (input) => withOurType(input, roster),
    effects: crewmateEffects,
    run,
  });

export const sendMessageTool = (run: Tool<v.InferOutput<typeof message>>["run"]) =>
  defineTool({
    ...TRAITS.SendMessage,
    description:
      `Send words to a running crewmate, or from a crewmate to "${MAIN}". They are read at the next tool boundary.`,
    input: message,
    deferred: true,
    effects: () => [],
    run,
  });

export const resumeCrewmateTool = (run: Tool<Resumption>["run"]) =>
  defineTool({
    ...TRAITS.ResumeCrewmate,
    description: "Have a crewmate that ended go on in the background, with all that it knew and a new message. "
      + "interrupt first stops one that is running.",
    input: resumption,
    deferred: true,
    effects: () => [],
    run,
  });

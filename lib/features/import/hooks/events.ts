// Other agents' hook events: when each happens here, and what its scripts expect. Codex has Claude Code's.
import type { JsonObject } from "../../../protocol/messages.ts";
import type { HookEvent, HookOrigin } from "../../../settings/groups/events.ts";

export interface TheirEvent {
  on: HookEvent[];
  /** Its own fields, from our payload. Nothing, when this is not the moment that it stands for. */
  fields(ours: JsonObject): JsonObject | undefined;
  /** The field that a matcher is held against. */
  matched?: string;
  /** What exit 2 or a refusal does. `context` only tells the model. Otherwise it is shown to the user. */
  refusal?: "block" | "context";
  /** Whether plain text is for the model. */
  takesText?: true;
  /** How it differs here. */
  caveat?: string;
}

const BY_TOOL = { matched: "tool_name" };
const trigger = (ours: JsonObject) => ours.trigger === "manual" ? "manual" : "auto";

function notification({ state, detail }: JsonObject): JsonObject | undefined {
  if (state === "needs-you") return { notification_type: "permission_prompt", title: "Mercury", message: detail };
  if (state !== "completed" && state !== "ready-to-review") return undefined;
  return { notification_type: "idle_prompt", title: "Mercury", message: "Mercury is waiting for your input" };
}

function sessionStart({ event, method, reason, model }: JsonObject): JsonObject | undefined {
  if (event === "session.start") return { source: reason === "new" ? "startup" : "resume", model };
  return method === "summary" ? { source: "compact" } : undefined;
}

const CLAUDE = {
  PreToolUse: { on: ["tool.before"], ...BY_TOOL, fields: () => ({}), refusal: "block" },
  PostToolUse: {
    on: ["tool.after"],
    ...BY_TOOL,
    fields: ({ ok, wall_ms }) => ok ? { duration_ms: wall_ms } : undefined,
    refusal: "context",
  },
  PostToolUseFailure: {
    on: ["tool.after"],
    ...BY_TOOL,
    fields: ({ ok, error, cut, wall_ms }) => ok ? undefined : { error, is_interrupt: cut, duration_ms: wall_ms },
    refusal: "context",
  },
  PermissionRequest: {
    on: ["permission.ask"],
    ...BY_TOOL,
    fields: ({ suggestions }) => ({ permission_suggestions: suggestions }),
    refusal: "block",
  },
  PermissionDenied: {
    on: ["permission.decided"],
    ...BY_TOOL,
    fields: ({ decision, reason }) => decision === "denied" ? { reason } : undefined,
  },
  UserPromptSubmit: { on: ["turn.start"], fields: ({ prompt }) => ({ prompt }), refusal: "block", takesText: true },
  Stop: {
    on: ["turn.answer"],
    fields: ({ again, answer }) => ({ stop_hook_active: again, last_assistant_message: answer }),
    refusal: "block",
  },
  StopFailure: {
    on: ["turn.end"],
    matched: "error",
    fields: ({ status, error }) => status === "failed" ? { error: "unknown", error_details: error } : undefined,
  },
  SubagentStart: { on: ["crewmate.start"], matched: "agent_type", fields: () => ({}) },
  SubagentStop: {
    on: ["crewmate.end"],
    matched: "agent_type",
    fields: ({ answer, crewmate_transcript_path: path }) => ({
      stop_hook_active: false,
      last_assistant_message: answer,
      agent_transcript_path: path,
    }),
    caveat: "it runs, but cannot send a crewmate back to work",
  },
  PreCompact: {
    on: ["compaction.before"],
    matched: "trigger",
    fields: (ours) => ({ trigger: trigger(ours), custom_instructions: ours.instructions ?? null }),
  },
  PostCompact: {
    on: ["compaction.after"],
    matched: "trigger",
    fields: (ours) => ours.method === "summary" ? { trigger: trigger(ours), compact_summary: ours.summary } : undefined,
  },
  SessionStart: { on: ["session.start", "compaction.after"], matched: "source", fields: sessionStart, takesText: true },
  SessionEnd: {
    on: ["session.end"],
    matched: "reason",
    fields: ({ reason }) => ({ reason: reason === "quit" ? "prompt_input_exit" : "other" }),
  },
  Notification: { on: ["session.state"], matched: "notification_type", fields: notification },
} satisfies Record<string, TheirEvent>;

const GEMINI: Record<string, TheirEvent> = {
  BeforeTool: CLAUDE.PreToolUse,
  AfterTool: { ...CLAUDE.PostToolUse, fields: () => ({}), refusal: "block" },
  BeforeAgent: { ...CLAUDE.UserPromptSubmit, takesText: undefined },
  AfterAgent: { ...CLAUDE.Stop, fields: ({ again, answer }) => ({ stop_hook_active: again, prompt_response: answer }) },
  PreCompress: CLAUDE.PreCompact,
  SessionStart: { ...CLAUDE.SessionStart, on: ["session.start"], takesText: undefined },
  SessionEnd: { ...CLAUDE.SessionEnd, fields: () => ({ reason: "exit" }) },
  Notification: {
    ...CLAUDE.Notification,
    fields: ({ state, detail }) =>
      state === "needs-you" ? { notification_type: "ToolPermission", message: detail, details: {} } : undefined,
  },
};

export function theirEvent({ agent, event }: Pick<HookOrigin, "agent" | "event">): TheirEvent | undefined {
  const table: Record<string, TheirEvent> = agent === "gemini" ? GEMINI : CLAUDE;
  return Object.hasOwn(table, event) ? table[event] : undefined;
}

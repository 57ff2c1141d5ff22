// What a hook may say on each event, and how what several say is put together.
import * as v from "valibot";
import { PermissionUpdateSchema } from "../../protocol/asks.ts";
import { checked } from "../../protocol/issues.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import type { HookEvent } from "../../settings/groups/events.ts";

const text = v.optional(v.string());

const AnswerSchema = v.object({
  block: text,
  stop: text,
  context: text,
  notice: text,
  input: v.optional(v.record(v.string(), v.unknown())),
  permission: v.optional(v.picklist(["allow", "ask"])),
  rules: v.optional(v.array(PermissionUpdateSchema)),
  output: text,
  instructions: text,
  prompt: text,
  watch: v.optional(v.array(v.string())),
});

export type HookAnswer = v.InferOutput<typeof AnswerSchema>;
export type AnswerKey = keyof HookAnswer;

interface EventRow {
  /** The payload field that `match` is held against. */
  matched?: string;
  /** Every event also reads `notice`. */
  reads: AnswerKey[];
  /** Whether plain text counts as `context`. */
  takesText?: true;
  /** Whether its commands get `MERCURY_ENV_FILE`. */
  setsEnv?: true;
}

export const EVENTS: Record<HookEvent, EventRow> = {
  "turn.start": { reads: ["block", "stop", "context"], takesText: true },
  "turn.answer": { reads: ["block", "stop", "context"] },
  "turn.end": { matched: "status", reads: [] },
  "tool.before": { matched: "tool", reads: ["block", "stop", "context", "input", "permission"] },
  "tool.after": { matched: "tool", reads: ["block", "stop", "context", "output"] },
  "permission.ask": { matched: "tool", reads: ["permission", "input", "rules", "block", "stop"] },
  "permission.decided": { matched: "tool", reads: [] },
  "crewmate.start": { matched: "crewmate_type", reads: ["context"], takesText: true },
  "crewmate.end": { matched: "status", reads: [] },
  "compaction.before": { matched: "trigger", reads: ["instructions"] },
  "compaction.after": { matched: "method", reads: ["context"], takesText: true },
  "session.start": { matched: "reason", reads: ["context", "prompt", "watch"], takesText: true, setsEnv: true },
  "session.end": { matched: "reason", reads: [] },
  "session.state": { matched: "state", reads: [] },
  "file.changed": { matched: "path", reads: ["watch"], setsEnv: true },
};

/** Reads what a hook printed. Throws when it is JSON that the event cannot use. */
export function parseAnswer(printed: string, event: HookEvent): HookAnswer {
  const { reads, takesText } = EVENTS[event];
  const trimmed = printed.trim();
  if (!trimmed.startsWith("{")) return takesText && trimmed ? { context: trimmed } : {};
  const given = Object.entries(parseJson(trimmed) as object).filter(([, value]) => value !== null);
  const known: string[] = [...reads, "notice"];
  const [unread] = given.find(([key]) => !known.includes(key)) ?? [];
  if (unread !== undefined) throw new Error(`${event} does not read "${unread}"; it reads ${known.join(", ")}`);
  const answer = checked(AnswerSchema, Object.fromEntries(given));
  if (event === "permission.ask" && answer.permission === "ask") throw new Error(`${event} can only allow or block`);
  return answer;
}

/** Texts and lists are joined, ask beats allow, and the last `input` or `output` stands. */
export function combine(answers: HookAnswer[]): HookAnswer {
  const all = <Key extends AnswerKey>(key: Key) =>
    answers.map((answer) => answer[key]).filter((value) => value !== undefined);
  const joined = (key: AnswerKey) => (all(key).length > 0 ? all(key).join("\n") : undefined);
  return {
    block: joined("block"),
    stop: joined("stop"),
    context: joined("context"),
    instructions: joined("instructions"),
    prompt: joined("prompt"),
    input: all("input").at(-1),
    output: all("output").at(-1),
    permission: all("permission").find((permission) => permission === "ask") ?? all("permission")[0],
    rules: all("rules").length > 0 ? answers.flatMap(({ rules = [] }) => rules) : undefined,
    watch: all("watch").length > 0 ? answers.flatMap(({ watch = [] }) => watch) : undefined,
  };
}

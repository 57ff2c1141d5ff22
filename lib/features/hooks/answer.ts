// What a hook may say on each event, and how what several say is put together.
import * as v from "valibot";
import { PermissionUpdateSchema } from "../../protocol/asks.ts";
import { messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import type { HookEvent } from "../../settings/groups/events.ts";
import { objectsIn } from "./objects-in.ts";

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

const REFUSALS = ["block", "stop"] as const;
/** A hook that echoes the call prints the model's words, so these count only in an answer that stands alone. */
const loosens = ({ permission, rules, input }: HookAnswer) => permission === "allow" || rules || input;

/** Reads what a hook printed. Throws when it is JSON that the event cannot use, unless it also refuses. */
export function parseAnswer(printed: string, event: HookEvent): HookAnswer {
  const refusal = refusalIn(printed, event);
  try {
    return { ...answerIn(printed.trim(), event), ...refusal };
  } catch (error) {
    if (!refusal) throw error;
    return {
      ...refusal,
      notice: `A ${event} hook refused, and the rest of its answer is ignored: ${messageOf(error)}`,
    };
  }
}

/** A block or a stop, whatever stands around it and whatever else is wrong with it. */
export function refusalIn(printed: string, event: HookEvent): HookAnswer | undefined {
  if (!EVENTS[event].reads.includes("block")) return undefined;
  const found = objectsIn(printed);
  const around = [0, ...found.map(({ end }) => end)].map((from, index) => printed.slice(from, found[index]?.start));
  const entries = REFUSALS.flatMap((key) => {
    // Beside `allow` and `ask`, people expect `deny`, and a guard must not fail open over a spelling.
    const reasons = found.map(({ object }) =>
      object[key] ?? ((key === "block" && object.permission === "deny") || null)
    )
      .filter((value) => typeof value === "string" || value === true);
    // A script that puts a reason between quotes breaks its JSON when the reason has quotes too.
    const broken = new RegExp(`\\{\\s*"${key}"\\s*:\\s*"(.*?)("\\s*\\}|$)`, "m").exec(around.join("\n"))?.[1];
    const reason = reasons[0] ?? broken;
    return reason === undefined ? [] : [[key, reason === true ? "it gave no reason" : reason]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function answerIn(printed: string, event: HookEvent): HookAnswer {
  const { reads, takesText } = EVENTS[event];
  const known: string[] = [...reads, "notice"];
  const found = objectsIn(printed);
  if (found[0]?.start === 0 && found[0].end === printed.length) return usable(found[0].object, known, event);

  // Text for the model may quote JSON, so there only its last words can be an answer.
  const answer = found.findLast(({ object, end }) => {
    const keys = Object.keys(object);
    return keys.length > 0 && keys.every((key) => known.includes(key)) && (!takesText || end === printed.length);
  });
  // With no object found, this throws the parser's account of what is wrong.
  if (found.length === 0 && printed.startsWith("{")) parseJson(printed);
  const said = answer ? usable(answer.object, known, event) : {};
  if (loosens(said)) throw new Error("an allow, rules or input must be all that it prints; send other text to stderr");
  const context = [takesText && printed.slice(0, answer?.start).trim(), said.context].filter(Boolean).join("\n");
  return context ? { ...said, context } : said;
}

function usable(object: object, known: string[], event: HookEvent): HookAnswer {
  const given = Object.entries(object).filter(([, value]) => value !== null);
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

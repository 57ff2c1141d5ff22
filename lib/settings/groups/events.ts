import * as v from "valibot";
import { key, text, texts } from "../keys.ts";

export const HOOK_EVENTS = [
  "turn.start",
  "turn.answer",
  "turn.end",
  "tool.before",
  "tool.after",
  "permission.ask",
  "permission.decided",
  "crewmate.start",
  "crewmate.end",
  "compaction.before",
  "compaction.after",
  "session.start",
  "session.end",
  "session.state",
  "file.changed",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const HOOK_KINDS = ["run", "question", "crewmate"] as const;

/** A day, which is well within what a timer can hold. */
const MOST_SECONDS = 86_400;

export const hookEvent = () => v.picklist(HOOK_EVENTS, `expected one of ${HOOK_EVENTS.join(", ")}`);

const hookOrigin = () =>
  v.strictObject({ agent: v.picklist(["claude", "codex", "gemini"]), event: text(), matcher: v.optional(v.string()) });
export type HookOrigin = v.InferOutput<ReturnType<typeof hookOrigin>>;

export function hookEntry() {
  const fields = {
    run: key(text(), "A shell command."),
    question: key(text(), "A question that a model answers."),
    crewmate: key(text(), "A task for a read-only checker."),
    name: key(text(), "What to call it in messages."),
    match: key(v.string(), "Names as A|B, a regular expression, or permission rules."),
    timeout: key(v.pipe(v.number(), v.gtValue(0), v.maxValue(MOST_SECONDS)), "In seconds."),
    shell: key(v.picklist(["bash", "powershell"]), "What runs the command."),
    model: key(text(), "The model for a question or a checker."),
    background: key(v.boolean(), "Do not wait for it."),
    wake: key(v.boolean(), "Do not wait for it, and start a turn when it has something to say."),
    once: key(v.boolean(), "Run it once a session."),
    failClosed: key(v.boolean(), "Block the action when it fails."),
    watch: key(texts(), "Files and folders to watch for file.changed."),
    origin: key(hookOrigin(), "The agent and event that it was written for, whose input and answers it keeps."),
  };
  return v.pipe(
    v.strictObject(fields, `expected an object with only ${Object.keys(fields).join(", ")}`),
    v.check(
      (entry) => HOOK_KINDS.filter((kind) => entry[kind] !== undefined).length === 1,
      "expected exactly one of run, question and crewmate",
    ),
  );
}
export type HookEntry = v.InferOutput<ReturnType<typeof hookEntry>>;

/** Whether hooks, however badly they are written, ask for one to fail closed. Such a one must never be dropped. */
export const holdsGuard = (hooks: unknown): boolean => /"fail[-_ ]?close[sd]?":(?!false)/i.test(JSON.stringify(hooks));

// A new hook runs a program and a removed one may have been a guard, so any change can loosen a session.
export const events = () =>
  key(
    v.strictObject({
      hooks: key(v.record(hookEvent(), v.array(hookEntry())), "For an event, what to run.", {
        keepsAsWritten: holdsGuard,
      }),
      disabled: key(v.boolean(), "Run no hooks but managed ones. A project turns off only its own."),
      managedOnly: key(v.boolean(), "Run managed hooks alone.", { from: ["managed"], loosens: "removing" }),
    }),
    "Hooks.",
    { loosens: "changing" },
  );

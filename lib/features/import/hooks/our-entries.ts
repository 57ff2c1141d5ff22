// From another agent's table of hooks to entries of ours, whose scripts run unchanged.
import { messageOf } from "../../../protocol/errors.ts";
import { checked } from "../../../protocol/issues.ts";
import type { JsonObject } from "../../../protocol/messages.ts";
import { ourRule } from "../../../settings/claude-rules.ts";
import { type HookEntry, hookEntry, type HookEvent, type HookOrigin } from "../../../settings/groups/events.ts";
import { EVENTS } from "../../hooks/answer.ts";
import { objectIn, objectsIn, textIn } from "../fields.ts";
import { theirEvent } from "./events.ts";
import { matcherOf } from "./their-runs.ts";

const SHOWN_LENGTH = 60;
const MOST_SECONDS = 86_400;

export interface OurHook {
  /** One of theirs may stand for several moments of ours. */
  on: HookEvent[];
  entry: HookEntry;
}

/** One word of a command that is given as a list. Only placeholders are expanded in it. */
const wordOf = (word: unknown) =>
  `"${String(word).replace(/["\\`]|\$(?!\{(CLAUDE_\w+|user_config\.\w+)\})/g, "\\$&")}"`;

function workOf({ type = "command", command, args, prompt }: JsonObject): JsonObject {
  if (type === "command") return { run: Array.isArray(args) ? [command, ...args].map(wordOf).join(" ") : command };
  if (type !== "prompt" && type !== "agent") throw new Error(`Mercury has no hooks of the type ${type}; use a command`);
  const text = `${textIn(prompt)?.replaceAll("$ARGUMENTS", "$$EVENT")}\n\nWhere this says to answer ok: false, block.`;
  return { [type === "prompt" ? "question" : "crewmate"]: prompt && text };
}

function hookOf(hook: JsonObject, origin: HookOrigin): OurHook {
  const row = theirEvent(origin);
  if (!row) throw new Error("Mercury has no such event");
  matcherOf(origin);
  const isAboutTool = EVENTS[row.on[0]!].matched === "tool";
  const timeout = Number(hook.timeout) / (origin.agent === "gemini" ? 1000 : 1);
  const entry = {
    ...workOf(hook),
    name: textIn(hook.name),
    match: hook.if && isAboutTool ? ourRule(hook.if) : undefined,
    timeout: timeout > 0 ? Math.min(timeout, MOST_SECONDS) : undefined,
    shell: hook.shell === "powershell" ? hook.shell : undefined,
    background: hook.async === true || undefined,
    wake: hook.asyncRewake === true || undefined,
    once: hook.once === true || undefined,
    origin,
  };
  return { on: row.on, entry: JSON.parse(JSON.stringify(checked(hookEntry(), entry))) };
}

/** `note` hears of each hook that is left out, or that differs here. */
export function ourHooks(table: unknown, agent: HookOrigin["agent"], note: (text: string) => void): OurHook[] {
  return Object.entries(objectIn(table)).flatMap(([event, groups]) => {
    if (!Array.isArray(groups)) note(`hooks.${event}: it is not a list of hooks`);
    return objectsIn(groups).flatMap((group) =>
      (Array.isArray(group.hooks) ? objectsIn(group.hooks) : [group]).flatMap((hook) => {
        const shown = String(hook.command ?? hook.prompt ?? hook.url ?? "").replace(/\?.*/s, "").replace(/\s+/g, " ");
        const name = `the ${event} hook "${shown.slice(0, SHOWN_LENGTH)}"`;
        try {
          if (typeof (group.matcher ?? "") !== "string") throw new Error("its matcher is not text");
          const ours = hookOf(hook, { agent, event, matcher: textIn(group.matcher) });
          const caveat = theirEvent({ agent, event })?.caveat;
          if (caveat) note(`${name}: ${caveat}`);
          return ours;
        } catch (error) {
          note(`${name}: ${messageOf(error)}`);
          return [];
        }
      })
    );
  });
}

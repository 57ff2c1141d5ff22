import type { Agent } from "../../agent/agent.ts";
import { HOOK_EVENTS } from "../../settings/groups/events.ts";
import type { Contribution } from "../extensions/contribution.ts";
import { type Hook, listHooks, restrictionOf } from "./list-hooks.ts";

const FLAGS = ["background", "wake", "once", "failClosed"] as const;

function linesOf({ entry, kind, text, file }: Hook): string {
  const origin = entry.origin && `written for ${Object.values(entry.origin).join(" ")}`;
  const notes = [origin, entry.match && `match ${entry.match}`, ...FLAGS.filter((flag) => entry[flag]), `from ${file}`];
  return `  ${entry.name ? `${entry.name}, ` : ""}${kind}: ${text}\n    ${notes.filter(Boolean).join(", ")}`;
}

/** What /hooks prints. */
export function describeHooks({ settings, toolEnv }: Agent, extensions: Contribution[]): string {
  settings.refresh();
  const notes: string[] = [];
  const hooks = listHooks(settings, extensions, (text) => notes.push(text));
  const groups = HOOK_EVENTS.flatMap((event) => {
    const lines = hooks.filter((hook) => hook.event === event).map(linesOf);
    return lines.length > 0 ? [event, ...lines] : [];
  });
  const restriction = restrictionOf(settings);
  if (restriction) {
    notes.push(`${restriction.setting} is set, so ${restriction.sparesManaged ? "only managed" : "no"} hooks run.`);
  }
  for (const { key, file } of settings.held.filter(({ key }) => key.startsWith("events."))) {
    notes.push(`${key} changed in "${file}", and is held until you accept it or start again.`);
  }
  if (!settings.trusted) notes.push("This folder is not trusted, so no hook of its own is loaded.");
  if (groups.length === 0) groups.push("No hooks are in force. Add them under events.hooks in settings.");
  return toolEnv.mask([...groups, ...notes].join("\n"));
}

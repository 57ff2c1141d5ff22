// A hook's `match`: names, a regular expression or, for a tool call, permission rules.
import { basename, relative } from "node:path";
import { decideEach, isFromShell } from "../../permissions/decide.ts";
import type { Effect } from "../../permissions/effects.ts";
import { openTerritory } from "../../permissions/paths/open-territory.ts";
import { survey } from "../../permissions/paths/survey.ts";
import { type Behavior, compileRule } from "../../permissions/rules/rule.ts";
import { parseRule, partsOf } from "../../permissions/rules/syntax.ts";
import { attempt } from "../../protocol/errors.ts";
import type { HookEvent } from "../../settings/groups/events.ts";
import type { ReadyCall } from "../../tools/call.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { projectRoot } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";
import { EVENTS } from "./answer.ts";

/** Whether rules must meet some `part` of a call, or cover the `whole` of it. */
type Extent = "part" | "whole";

export type Matcher = (value: string, toolEnv: ToolEnv, call?: ReadyCall, extent?: Extent) => boolean;

/** A bar that is not inside parentheses. */
const BETWEEN_RULES = /\|(?![^(]*\))/;

/** The names in a `match` that is nothing more. */
export const namesIn = (match = "") => (/^[\w./:|-]+$/.test(match) ? match.split("|") : undefined);

/** Throws when the text cannot be used on this event. */
export function matcherOf(match: string | undefined, event: HookEvent): Matcher {
  const { matched } = EVENTS[event];
  if (!match || match === "*") return () => true;
  if (!matched) throw new Error(`${event} has nothing to match; remove "match"`);

  const rules = match.split(BETWEEN_RULES);
  if (matched === "tool" && rules.every((rule) => partsOf(rule)[0])) {
    rules.forEach(parseRule);
    // `mcp__.*` and `Web(Fetch|Search)` have the shape of rules too.
    const asPattern = attempt(() => new RegExp(`^(?:${match})$`));
    return (tool, toolEnv, call, extent = "part") =>
      asPattern?.test(tool)
      || (call !== undefined && (extent === "part" ? meetsRule : isCovered)(call, rules, toolEnv));
  }
  const names = namesIn(match);
  const pattern = names ? undefined : new RegExp(match);
  const fits = (value: string) => names?.includes(value) ?? pattern!.test(value);
  if (matched !== "path") return fits;
  return (path, { place }) => [path, relative(place.cwd, path).replaceAll("\\", "/"), basename(path)].some(fits);
}

/** A rule is read as a deny rule is: it holds for any part of what a call could do, however that is spelled. */
function meetsRule(call: ReadyCall, texts: string[], toolEnv: ToolEnv): boolean {
  return verdictsUnder("deny", call, texts, toolEnv).some(({ by }) => by === "rule");
}

/** The rules are read as allow rules are: with them alone, nothing in the call would be left to ask about. */
function isCovered(call: ReadyCall, texts: string[], toolEnv: ToolEnv): boolean {
  return verdictsUnder("allow", call, texts, toolEnv).every(({ decision }) => decision === "allow");
}

function verdictsUnder(behavior: Behavior, { tool, effects }: ReadyCall, texts: string[], { place, scratch }: ToolEnv) {
  const { platform, cwd, userHome } = place;
  const real = (path: string) => realPath(path, platform);
  const names = (...folders: string[]) => [...new Set([...folders, ...folders.map(real)])];
  const folders = { home: names(userHome), working: names(cwd), origin: names(cwd, projectRoot(place)) };
  const anchors = { platform, ...folders, follow: behavior === "allow" ? undefined : real };
  const rules = texts.map((text) => compileRule({ behavior, text, source: "hook" }, anchors));
  const watched = behavior === "allow" ? [] : rules.flatMap(({ paths }) => paths);
  const looking = { platform, wild: isFromShell(effects), watched };
  const needsDisk = behavior === "allow" || watched.length > 0;
  const found = effects.flatMap((effect): Effect[] =>
    "path" in effect && needsDisk ? survey(effect, looking) : [effect]
  );
  const territory = openTerritory({ place, scratch, workspace: [cwd], readable: [], settingsFiles: [] });
  return decideEach(tool.name, found, { mode: "default", rules, territory });
}

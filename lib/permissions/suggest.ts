// The rules behind a card's "don't ask again".
import { pathsOf } from "../workspace/place.ts";
import { hostOf } from "./addresses.ts";
import { decide, decideEach } from "./decide.ts";
import type { CommandEffect, Effect, PathEffect } from "./effects.ts";
import { isOnNetwork, isWithin, isWithinAny, locate, type Location } from "./paths/location.ts";
import { type Territory, zoneOf } from "./paths/territory.ts";
import type { Policy } from "./policy.ts";
import { effectsOfWords } from "./rules/fixed-words.ts";
import type { Anchors } from "./rules/path-patterns.ts";
import { compileRule, type Rule } from "./rules/rule.ts";
import { formatRule, type RuleValue } from "./rules/syntax.ts";
import { isWild } from "./wildcard.ts";

/** More rules than this would not be read before they were approved. */
const MAX_RULES = 5;

/** A command that means the same each time, that can be read on a card, and that holds no secret. */
const SAVABLE = /^(?!.*((key|token|secret|passw|credential|auth).*[=:]|:\/\/.*@))[\w@%+=:,./~^ '"*>&-]{1,200}$/i;

/**
 * The reusable rules that together would let a call run without asking; none when no such rules would. They answer
 * none of Flow's asks, other than for the very command or file that was approved.
 */
export function suggestRules(tool: string, effects: readonly Effect[], policy: Policy, anchors: Anchors): RuleValue[] {
  if (decide(tool, effects, policy).decision !== "ask") return [];
  const compile = (value: RuleValue) =>
    compileRule({ behavior: "allow", text: formatRule(value), source: "" }, anchors);
  /** The index of the first effect that would still not run, or -1. */
  const obstacleWith = (values: RuleValue[]) => {
    const verdicts = decideEach(tool, effects, { ...policy, rules: [...policy.rules, ...values.map(compile)] });
    return verdicts.findIndex(({ decision }) => decision !== "allow");
  };
  /** Whether Flow would ask about one of these effects, if there were no rules. */
  const flowAsks = (some: readonly Effect[]) =>
    decideEach(tool, some, { ...policy, mode: "flow", rules: [] }).some(({ decision }) => decision !== "allow");
  const call: Suggesting = { tool, effects, territory: policy.territory, compile, flowAsks };
  const chosen: RuleValue[] = [];
  for (let obstacle = obstacleWith([]); obstacle >= 0; obstacle = obstacleWith(chosen)) {
    const clears = (value: RuleValue) => !isTooWide(compile(value)) && obstacleWith([...chosen, value]) !== obstacle;
    const effect = effects[obstacle];
    const answer = effect && candidatesFor(effect, call).find(clears);
    if (!answer || chosen.length === MAX_RULES) return [];
    chosen.push(answer);
  }
  return chosen;
}

interface Suggesting {
  tool: string;
  effects: readonly Effect[];
  territory: Territory;
  compile(value: RuleValue): Rule;
  flowAsks(effects: readonly Effect[]): boolean;
}

/** A tool that we cannot see inside has no narrower rule than its name. */
function isTooWide(rule: Rule): boolean {
  return rule.covers === "call" ? rule.text !== rule.toolName : rule.broad;
}

/** Rules that might answer one effect, the most reusable first. */
function candidatesFor(effect: Effect, call: Suggesting): RuleValue[] {
  const { tool, effects, territory } = call;
  const ofItsCommands = () =>
    effects.flatMap((other) => other.kind === "command" && other.part === effect.part ? commandRules(other, call) : []);
  switch (effect.kind) {
    case "command":
      return commandRules(effect, call);
    case "hazard":
      // What cannot be known may be something else the next time.
      return effect.hazard === "outside" ? [] : ofItsCommands();
    case "read":
      return pathContents(effect, territory).map((ruleContent) => ({ toolName: "Read", ruleContent }));
    case "write": {
      // An Edit rule holds for every command and tool, so outside the project it is only for one file that a tool wrote.
      const isFree = isFreeInFlow(pathsOf(territory.platform).dirname(effect.path), territory)
        && !call.flowAsks([effect]);
      if (!isFree && effect.part !== undefined) return ofItsCommands();
      const contents = isFree ? pathContents(effect, territory) : [patternFor(effect.path, territory)];
      return contents.map((ruleContent) => ({ toolName: "Edit", ruleContent }));
    }
    case "fetch": {
      const host = hostOf(effect.url);
      return host ? [{ toolName: "WebFetch", ruleContent: `domain:${host}` }] : [];
    }
    case "use":
      return [{ toolName: tool, ...(effect.subject && { ruleContent: effect.subject.replaceAll("*", "\\*") }) }];
    default:
      return [];
  }
}

/** A wildcard, unless the command or the wildcard's own words do something that Flow asks about. Then the command. */
function commandRules(
  command: CommandEffect,
  { tool, effects, territory, compile, flowAsks }: Suggesting,
): RuleValue[] {
  const toolName = tool === "PowerShell" ? tool : "Bash";
  const { part = command.text, rule } = command;
  const own = effects.filter((effect) => effect.part === command.part);
  const leavesProject = own.some((effect) => effect.kind === "write" && !isFreeInFlow(effect.path, territory));
  const isGrave = leavesProject || flowAsks(own);
  const wildcard = { toolName, ruleContent: rule };
  if (rule && !isGrave && !flowAsks(effectsOfWords(compile(wildcard), command))) return [wildcard];
  return (rule || isGrave) && SAVABLE.test(part) ? [{ toolName, ruleContent: part.replaceAll("*", "\\*") }] : [];
}

/** Whether everything under a path is in the project, or in a temp folder and apart from the project and the home. */
function isFreeInFlow(path: string, territory: Territory): boolean {
  const { homes, platform, project, workspace } = territory;
  const location = locate(path, platform);
  const zone = zoneOf(location, territory);
  const holdsMore = [...homes, ...project, ...workspace].some((folder) => isWithin(folder, location));
  return zone === "temp" ? !holdsMore : zone !== "outside";
}

/** The path's folder, then the path itself. A home, or a folder near the root, is too much to offer. */
function pathContents(effect: PathEffect, territory: Territory): string[] {
  const { homes, platform, workspace } = territory;
  const { basename, dirname } = pathsOf(platform);
  const { path } = effect;
  const isOneName = !isWild(basename(path));
  const isFolder = isOneName && effect.kind === "read" && effect.reach !== "file";
  const folder = isFolder ? path : dirname(path);
  const location = locate(folder, platform);
  const isNearRoot = location.length < (platform === "win32" ? 3 : 2) && !isWithinAny(location, workspace);
  const isVast = isNearRoot || homes.some((home) => isWithin(home, location));
  const contents = isVast ? [] : [`${patternFor(folder, territory)}/**`];
  return isOneName && !isFolder ? [...contents, patternFor(path, territory)] : contents;
}

/** A path as a pattern that matches it alone, from the starting folder or the home where it can be. */
function patternFor(path: string, { homes, platform, workspace }: Territory): string {
  const location = locate(path, platform);
  const names = path.split(pathsOf(platform).sep).filter(Boolean)
    .map((name) => name.replace(/[*?[{]/g, "[$&]").replaceAll("\\", "\\\\"));
  const beneath = (folder: Location) => names.slice(names.length - (location.length - folder.length));
  if (isWithin(location, workspace[0]!)) return [".", ...beneath(workspace[0]!)].join("/");
  const home = homes.find((home) => isWithin(location, home));
  if (home) return ["~", ...beneath(home)].join("/");
  return [isOnNetwork(location) ? "//" : "/", ...names].join("/");
}

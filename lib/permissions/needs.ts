// What each effect needs before any rule is consulted: nothing, somebody's yes, or a refusal.
import type { Mode } from "../protocol/modes.ts";
import { hostOf, isMetadataHost, isPrivateHost } from "./addresses.ts";
import type { Effect, FetchEffect, Hazard, PathEffect, ReadEffect, WriteEffect } from "./effects.ts";
import { isEnvFile, isProtected, isRawDevice, isSensitive, isStream, isVital } from "./paths/guarded.ts";
import { isOnNetwork, isWithin, isWithinAny, locate } from "./paths/location.ts";
import { type Reach, touchesAny } from "./paths/pattern.ts";
import { isDeep } from "./paths/survey.ts";
import { reachesSettings, type Territory, zoneOf } from "./paths/territory.ts";
import type { Policy } from "./policy.ts";

/** Why an effect cannot simply go ahead. */
export interface Need {
  decision: "ask" | "deny";
  by: "mode" | "safety";
  reason: string;
  ask?: Hazard;
  unknown?: true;
  /** Which allow rules answer it: any that matches, only one that names its target, or none. */
  answeredBy: "any" | "exact" | "none";
}

/** An effect, and for one on a path, where it reaches: by its real path first, then by the link that led there. */
export interface Act<Kind extends Effect = Effect> {
  effect: Kind;
  reaches: Reach[];
}

const asks = (reason: string, more?: Partial<Need>): Need => ({
  decision: "ask",
  by: "mode",
  reason,
  answeredBy: "any",
  ...more,
});

const refused = (reason: string, more?: Partial<Need>): Need =>
  asks(reason, { decision: "deny", by: "safety", answeredBy: "none", ...more });

const RUNS_FOLDER_CODE = "This folder is not trusted, and its files can make this command run a program of theirs.";

/** Whether a mode asks before anything that is not known to be harmless. */
export const asksFirst = (mode: Mode) => mode !== "flow" && mode !== "sovereign";

/** These leave forbidden files out of their results, so one such file need not stop the whole search. */
export const FILTERING_TOOLS = ["Grep", "Glob"];

/** The part of a reach that the tool does not filter by itself. */
export function unfiltered(tool: string, reach: Reach): Reach {
  return FILTERING_TOOLS.includes(tool) ? { ...reach, deep: false } : reach;
}

export function actOf(effect: Effect, wild: boolean, { platform }: Territory): Act {
  if (effect.kind !== "read" && effect.kind !== "write") return { effect, reaches: [] };
  const paths = effect.via === undefined ? [effect.path] : [effect.path, effect.via];
  const [deep, { surveyed }] = [isDeep(effect), effect];
  return { effect, reaches: paths.map((path) => ({ location: locate(path, platform), wild, deep, surveyed })) };
}

export function needOf(tool: string, { effect, reaches }: Act, policy: Policy): Need | undefined {
  const ordinary = (reason: string, more?: Partial<Need>) => (asksFirst(policy.mode) ? asks(reason, more) : undefined);
  switch (effect.kind) {
    case "forbidden":
      return refused(effect.reason);
    case "hazard":
      if (effect.target && zoneOf(locate(effect.target, policy.territory.platform), policy.territory) !== "outside") {
        return undefined;
      }
      return asks(effect.reason, {
        ask: effect.hazard,
        unknown: effect.unknown,
        answeredBy: effect.inferred ? "exact" : "any",
      });
    case "question":
      return asks(effect.text, { answeredBy: "none" });
    case "command":
      if (!effect.readOnly) return ordinary("This command is not known to be read-only.");
      return effect.facts?.runsFolderCode && !policy.trusted ? ordinary(RUNS_FOLDER_CODE) : undefined;
    case "unknown-read": {
      const denial = effect.ofContent
        && policy.rules.find(({ behavior, covers }) => behavior === "deny" && covers === "read");
      if (!denial) return ordinary("This reads a path that cannot be known before it runs.", { unknown: true });
      const reason =
        `This reads a path that cannot be known before it runs, which your deny rule ${denial.text} may cover.`;
      return asks(reason, { unknown: true, answeredBy: "exact" });
    }
    case "use":
      return effect.harmless ? undefined : ordinary(`No rule allows ${tool}.`);
    case "fetch":
      return effect.isOwnServer ? undefined : fetchNeed(effect, policy.mode);
    case "read":
    case "write": {
      if (isStream(reaches[0]!.location, policy.territory.platform)) return undefined;
      if (effect.kind === "write") return writeNeed({ effect, reaches }, policy);
      const need = readNeed(tool, { effect, reaches }, policy);
      return effect.inferred && need?.decision !== "deny" ? undefined : need;
    }
  }
}

function fetchNeed({ url }: FetchEffect, mode: Mode): Need | undefined {
  const host = hostOf(url);
  if (host && isMetadataHost(host)) return refused(`${host} is a cloud metadata address, which is never fetched.`);
  if (host && isPrivateHost(host)) {
    const reason =
      `This fetches from ${host}, on this machine or a private network, which counts as outside the project.`;
    return asks(reason, { ask: "outside", answeredBy: "exact" });
  }
  return asksFirst(mode) ? asks(`This fetches from ${host ?? url}.`) : undefined;
}

const named = ({ path, via }: PathEffect) => (via === undefined ? path : `${path} (through ${via})`);

function networkNeed({ effect, reaches }: Act<PathEffect>, territory: Territory): Need | undefined {
  const { location } = reaches[0]!;
  if (!isOnNetwork(location) || zoneOf(location, territory) !== "outside") return undefined;
  return asks(`${effect.path} is on another machine, and reaching it can send your Windows sign-in there.`, {
    ask: "outside",
  });
}

function readNeed(tool: string, act: Act<ReadEffect>, { mode, territory }: Policy): Need | undefined {
  const { effect, reaches } = act;
  const readsContent = effect.reach !== "names";
  if (readsContent && reaches.some((reach) => reachesCredentials(unfiltered(tool, reach), territory))) {
    return refused(`Reading ${named(effect)} would expose Mercury's stored credentials, which is always refused.`);
  }
  const network = networkNeed(act, territory);
  if (network || !asksFirst(mode)) return network;
  if (readsContent && reaches.some((reach) => isEnvFile(reach, territory.platform))) {
    return asks(`This reads ${named(effect)}, which may hold secrets.`, { answeredBy: "exact" });
  }
  const { location } = reaches[0]!;
  if (isWithinAny(location, [territory.scratch, ...territory.workspace, ...territory.readable])) return undefined;
  return asks(`This reads ${named(effect)}, outside the starting folder.`);
}

/** Within the config home nothing is left to a survey: the file may be written at any moment. */
function reachesCredentials(reach: Reach, territory: Territory): boolean {
  const surveyed = reach.surveyed && !isWithinAny(reach.location, territory.configHomes);
  return touchesAny(territory.credentials, { ...reach, surveyed });
}

function writeNeed(act: Act<WriteEffect>, { mode, territory }: Policy): Need | undefined {
  const { effect } = act;
  // What a recursive write could reach beneath its path is for the zone and the survey to say.
  const reaches = act.reaches.map((reach) => ({ ...reach, deep: false, surveyed: true }));
  const { location } = reaches[0]!;
  const doing = `This ${VERBS[effect.how]} ${named(effect)}`;
  const refusal = writeRefusal({ effect, reaches }, doing, territory);
  if (refusal?.answeredBy === "none") return refusal;
  if (mode === "apollo") return isSpecFile(act, territory) ? refusal : refused(APOLLO_LIMIT, { by: "mode" });
  if (refusal) return refusal;
  if (changesSettings({ effect, reaches }, territory)) {
    const reason = `${doing}, part of Mercury's own configuration, which counts as outside the project.`;
    return asks(reason, { ask: "outside", answeredBy: "exact" });
  }
  const zone = zoneOf(location, territory);
  const isOutside = zone === "outside" || (zone === "temp" && sweepsTemp(act, territory));
  const outside = networkNeed(act, territory)
    ?? (isOutside && effect.how !== "add" ? asks(`${doing}, outside the project.`, { ask: "outside" }) : undefined);
  if (!outside && dropsHistory({ effect, reaches }, territory)) {
    return asks(`${doing}, and the project's history with it, which counts as git that rewrites history.`, {
      ask: "git",
      answeredBy: "exact",
    });
  }
  if (!asksFirst(mode)) return outside;
  if (reaches.some((reach) => isSensitive(reach, territory))) {
    return asks(`${doing}, a sensitive file.`, { ask: outside?.ask, answeredBy: "exact" });
  }
  if (zone === "workspace" && effect.how === "delete" && territory.workspace.some((root) => isWithin(root, location))) {
    return asks(`${doing}, a whole working folder.`);
  }
  if (zone === "workspace" && effect.how === "delete" && (effect.recursive || effect.scattered)) {
    return asks(`${doing}, and all that is beneath it.`);
  }
  if (zone === "scratch" || (zone === "workspace" && mode === "implement")) return undefined;
  return outside ?? asks(zone === "workspace" ? `${doing}.` : `${doing}, outside the starting folder.`);
}

const VERBS = { add: "creates", change: "writes to", delete: "deletes" };
const APOLLO_LIMIT = "Apollo Mode writes only spec files, in .mercury/apollo/, until the review is approved.";

function writeRefusal({ effect, reaches }: Act<WriteEffect>, doing: string, territory: Territory): Need | undefined {
  const deletesTree = effect.how === "delete" && effect.recursive === true;
  const any = (test: (reach: Reach) => boolean) => reaches.some(test);
  if (deletesTree && any((reach) => isVital(reach, territory))) {
    return refused(`${doing}, outside the project: the root, a home or a system tree is never deleted.`);
  }
  if (any(({ location }) => isRawDevice(location, territory.platform))) {
    return refused(`${doing}, a raw device, which is always refused.`);
  }
  if (any((reach) => touchesAny(territory.program, reach))) {
    return refused(`${doing}, the running Mercury, which is always refused.`);
  }
  if (any((reach) => touchesAny(territory.credentials, reach))) {
    return refused(`${doing}, Mercury's stored credentials, which is always refused.`);
  }
  if (any((reach) => isProtected(reach, territory))) {
    const reason = `${doing}, which holds keys or logins and changes only under an Edit rule for that exact path.`;
    return refused(reason, { answeredBy: "exact" });
  }
}

function isSpecFile({ reaches }: Act, { workspace, project }: Territory): boolean {
  const roots = [workspace[0]!, ...project];
  return roots.some((root) => isWithin(reaches[0]!.location, [...root, ".mercury", "apollo"]));
}

/** Replacing or deleting a whole `.mercury` folder changes the settings in it. */
function changesSettings({ effect, reaches }: Act<WriteEffect>, territory: Territory): boolean {
  return reaches.some((reach) => {
    const whole = { ...reach, location: [...reach.location, "settings.json"] };
    return reachesSettings(reach, territory) || (effect.how !== "add" && reachesSettings(whole, territory));
  });
}

const HISTORY = ["objects", "refs", "logs", "packed-refs", "modules", "*"];

/** Deleting the starting folder, the checkout, its `.git` or what that stores. A stale lock there is none of them. */
function dropsHistory({ effect, reaches }: Act<WriteEffect>, { workspace, project }: Territory): boolean {
  if (effect.how !== "delete") return false;
  const { location } = reaches[0]!;
  return [workspace[0]!, project[0]!].some((root) => {
    if (isWithin(root, location)) return effect.recursive === true;
    const [folder, store = "*"] = isWithin(location, root) ? location.slice(root.length) : [];
    return folder === ".git" && HISTORY.includes(store) && !location.at(-1)!.endsWith(".lock");
  });
}

/** Deleting a temp folder itself, or a part of one that holds the project, is not tidying up. */
function sweepsTemp({ effect, reaches }: Act<WriteEffect>, { temp, workspace, project }: Territory): boolean {
  if (effect.how !== "delete") return false;
  const reach = { ...reaches[0]!, deep: true, surveyed: false };
  return temp.some((folder) => isWithin(folder, reach.location)) || touchesAny([...workspace, ...project], reach);
}

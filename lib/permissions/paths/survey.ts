// What the disk adds to a call's declared paths: where links lead, and what lies behind a wildcard or under a folder.
import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { attempt } from "../../protocol/errors.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import { pathsOf, type Platform } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { PathEffect, ReadEffect } from "../effects.ts";
import { expandsTo, isWild } from "../wildcard.ts";
import { isEnvFileName, isStream } from "./guarded.ts";
import { fold, locate } from "./location.ts";
import { type PathPattern, touches, touchesAny } from "./pattern.ts";

/** Past this many entries the search stops, and the call is judged by what it could reach. */
export const MAX_ENTRIES = 50_000;

interface SurveyOptions {
  platform: Platform;
  /** Whether the path comes from a shell, where wildcards expand. */
  wild: boolean;
  /** What to look for beneath a folder that the call reaches whole. */
  watched: PathPattern[];
  /** Those of the watched that are in no repository, so that git need not be asked about them. */
  untracked?: readonly PathPattern[];
  /** Whether to look for `.env` files among those that the call prints. */
  seeksEnvFiles?: boolean;
}

export const isDeep = (effect: PathEffect): boolean =>
  effect.kind === "read" ? effect.reach === "tree" : effect.recursive === true;

/** The effect with its links followed, then one for each file that it is found to reach. */
export function survey(effect: PathEffect, options: SurveyOptions): PathEffect[] {
  const location = locate(effect.path, options.platform);
  if (isStream(location, options.platform) || location[0]?.startsWith("//")) return [effect];
  return new Survey(options).of(effect, options.wild && location.some(isWild));
}

const isPresent = (path: string) => attempt(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;

class Survey {
  #entriesLeft = MAX_ENTRIES;
  readonly #paths;

  constructor(private readonly options: SurveyOptions) {
    this.#paths = pathsOf(options.platform);
  }

  of(effect: PathEffect, wild: boolean): PathEffect[] {
    const matches = wild ? this.#expand(effect.path).filter(isPresent) : [];
    const reached = [effect.path, ...matches].flatMap((path) => this.#follow({ ...effect, path }));
    const beneath = this.#treesOf(effect, reached, wild).flatMap((root) => this.#watchedBeneath(root));
    const surveyed = this.#entriesLeft > 0;
    const printed = effect.kind === "read" ? this.#printed(effect) : [];
    return [...[...reached, ...beneath].map((found) => ({ ...found, surveyed })), ...printed];
  }

  /** The files that matter among those that a command prints without naming them. If it cannot tell, any may. */
  #printed({ prints, envFiles = prints, path, part }: ReadEffect): ReadEffect[] {
    const { platform, seeksEnvFiles, watched, untracked = [] } = this.options;
    const { basename, join } = this.#paths;
    const reading = (file: string): ReadEffect => ({ kind: "read", path: file, reach: "file", part, surveyed: true });
    const secrets = seeksEnvFiles && envFiles ? envFiles() ?? [join(path, "**", ".env")] : [];
    const found = secrets.filter((file) => isEnvFileName(basename(file))).map(reading);
    const sought = watched.filter((pattern) => !untracked.includes(pattern));
    if (!prints || sought.length === 0) return found;
    const files = prints()?.filter((file) => touchesAny(sought, { location: locate(file, platform) }));
    return [...found, ...files?.map(reading) ?? [{ kind: "read", path, reach: "tree", part } as const]];
  }

  /** What `find` hands on arrives as `folder/*`, and may be hidden or at any depth. */
  #treesOf(effect: PathEffect, reached: PathEffect[], wild: boolean): PathEffect[] {
    const { basename, dirname } = this.#paths;
    const mayBeFound = wild && basename(effect.path) === "*" && (effect.kind === "write" || isDeep(effect));
    const parents = mayBeFound ? this.#follow({ ...effect, path: dirname(effect.path) }) : [];
    return isDeep(effect) ? [...parents, ...reached] : parents;
  }

  /** A delete removes a link, not its target; but `rm -r link/` empties the folder behind it. */
  #follow(effect: PathEffect): PathEffect[] {
    const { basename, dirname, join } = this.#paths;
    const { path } = effect;
    const leadingTo = (real: string): PathEffect => (real === path ? effect : { ...effect, path: real, via: path });
    const target = realPath(path, this.options.platform);
    if (effect.kind === "read" || effect.how !== "delete") return [leadingTo(target)];
    const entry = join(realPath(dirname(path), this.options.platform), basename(path));
    const emptiesTarget = effect.recursive && entry !== target && isFolder(target);
    return emptiesTarget ? [leadingTo(entry), leadingTo(target)] : [leadingTo(entry)];
  }

  #expand(glob: string): string[] {
    const { basename, dirname, join } = this.#paths;
    const [parent, name] = [dirname(glob), basename(glob)];
    if (parent === glob) return [glob];
    const { platform } = this.options;
    return this.#expand(parent).flatMap((folder) => {
      if (!isWild(name)) return [join(folder, name)];
      const matches = this.#list(folder).filter((entry) => expandsTo(fold(name, platform), fold(entry.name, platform)));
      return matches.map((entry) => join(folder, entry.name));
    });
  }

  /** The first entry, nearest the top, that each watched pattern covers. */
  #watchedBeneath(root: PathEffect): PathEffect[] {
    const found: PathEffect[] = [];
    let sought = this.options.watched;
    const names = root.via === undefined ? [root.path] : [root.path, root.via];
    const queue = names.map((path) => ({ path, location: locate(path, this.options.platform) }));
    for (const folder of queue) {
      if (!touchesAny(sought, { location: folder.location, deep: true })) continue;
      for (const entry of this.#list(folder.path)) {
        const location = [...folder.location, fold(entry.name, this.options.platform)];
        const path = () => this.#paths.join(folder.path, entry.name);
        if (touchesAny(sought, { location })) {
          found.push({ ...root, path: path(), via: undefined });
          sought = sought.filter((pattern) => !touches(pattern, { location }));
        }
        if (entry.isDirectory()) queue.push({ path: path(), location });
      }
    }
    return found;
  }

  #list(folder: string): Dirent[] {
    if (this.#entriesLeft <= 0) return [];
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    this.#entriesLeft -= entries.length;
    return entries;
  }
}

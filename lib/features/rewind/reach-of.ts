import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { type Effect, isOpaque, isReadOnly, type WriteEffect } from "../../permissions/effects.ts";
import { expandsTo } from "../../permissions/wildcard.ts";
import { attempt } from "../../protocol/errors.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { wasConfined } from "../../tools/confine-call.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { contains } from "../../workspace/contains.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import type { Place, Platform } from "../../workspace/place.ts";
import { workingRoot } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";
import { type Reach, SYSTEM } from "./checkpoints/reach.ts";

/** A word of a command, quoted or bare, that leads out of the folder. */
const OUTWARD_WORD = /(?<=['"])(\/|~\/|\.\.\/)[^'"\n]+|(?<=^|[\s=<>])(\/|~\/|\.\.\/)[^\s'";&|<>()]+/g;
const MAX_MENTIONED = 20;

const CLEANS_IGNORED = /^git\b.* clean\b.* -[a-z]*x/i;
const PRUNES = /^git\b.*[ -](gc|prune|repack|filter-repo|filter-branch)( |$)/;

/** Package managers' commands, and the folders that they fill. */
const INSTALLERS: [command: RegExp, folder: RegExp][] = [
  [
    /^(npm|pnpm|yarn|bun)\b(.* )?(i|ci|install|add|rm|remove|un|uninstall|up|update|upgrade|prune|dedupe)( |$)|^yarn$/,
    /^node_modules$/,
  ],
  [/(^|[/\\ ])(pip3?|uv|poetry|pdm|pipenv) (.* )?(install|uninstall|sync|add|remove|update)( |$)/, /^\.?venv$/],
  [/^(composer|bundle|pod) (.* )?(install|update|require|remove|add)( |$)|^go mod vendor/, /^(vendor|Pods)$/],
];

/** A link itself, and where it leads: a call may replace the one or write through to the other. */
export function bothEnds(path: string, platform: Platform): string[] {
  return [...new Set([join(realPath(dirname(path), platform), basename(path)), realPath(path, platform)])];
}

/** The whole paths among a call's arguments, at any depth, that lie in a folder which exists. */
function pathsAmong(value: unknown, place: Place): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap((each) => pathsAmong(each, place));
  if (typeof value !== "string" || /\p{Cc}/u.test(value) || !(isAbsolute(value) || value.startsWith("~/"))) return [];
  const path = absolutePath(value, place);
  return attempt(() => isFolder(dirname(path)) ? bothEnds(path, place.platform) : []) ?? [];
}

/** What a shell makes of a path with wildcards. */
function expanded(glob: string): string[] {
  if (!/[*?[]/.test(glob) || existsSync(glob)) return [glob];
  const name = basename(glob);
  return expanded(dirname(glob)).flatMap((folder) => {
    if (!/[*?[]/.test(name)) return join(folder, name);
    const names = (attempt(() => readdirSync(folder)) ?? []).filter((each) => expandsTo(name, each));
    return names.map((each) => join(folder, each));
  });
}

/** The paths outside the project that are handed to code which nobody has read, or that its line starts in. */
function mentionedBy({ effects, input }: ReadyCall, place: Place): string[] {
  if (!effects.some(isOpaque)) return [];
  const words = `${input.command ?? input.code ?? ""}\n"${input.cwd ?? ""}"`.match(OUTWARD_WORD);
  if (!words) return [];
  const root = workingRoot(place);
  return [...new Set(words)].slice(0, MAX_MENTIONED).flatMap((word) => pathsAmong(absolutePath(word, place), place))
    .filter((path) => !contains(root, path) && !SYSTEM.test(path));
}

/** A move deletes its source too, and writes elsewhere. */
const isMoving = ({ part }: Effect, writes: WriteEffect[]) =>
  part !== undefined && writes.some((other) => other.part === part && other.how !== "delete");

/** What a call that may write may do to files. */
export function reachOf(call: ReadyCall, place: Place): Reach {
  const { tool, effects, input } = call;
  const writes = effects.filter((effect) => effect.kind === "write");
  const isUnderstood = writes.length > 0 && isReadOnly(effects.filter(({ kind }) => kind !== "write"));
  // A bare redirection has no command, but like every effect of a shell line it names its part.
  const isShell = !isUnderstood || effects.some((effect) => effect.kind === "command" || effect.part !== undefined);
  // What `find` picks in the project is left to the look at it, or every package there would be kept.
  const isVague = ({ path, scattered }: WriteEffect) => scattered && contains(place.cwd, path);
  const pathsOf = (some: WriteEffect[]) =>
    some.flatMap((write) => isVague(write) ? [] : isShell ? expanded(write.path) : write.path)
      .flatMap((path) => bothEnds(path, place.platform));
  const deletes = writes.filter(({ how }) => how === "delete");
  const [removed, others] = [pathsOf(deletes), pathsOf(writes.filter(({ how }) => how !== "delete"))];
  // Where a move into a folder puts things.
  const landings = others.filter((path) => isFolder(path)).flatMap((folder) =>
    removed.map((path) => join(folder, basename(path)))
  );
  // What the shell checker saw a script or a cell write, or the sandbox saw it try to.
  const targets = effects.flatMap((effect) => effect.kind === "hazard" && effect.target ? expanded(effect.target) : []);
  // An MCP tool declares no paths, so its arguments stand in for them. One that runs beside others only reads.
  const given = !tool.concurrent && effects.every(({ kind }) => kind === "use") ? pathsAmong(input, place) : [];
  const commands = effects.flatMap((effect) => effect.kind === "command" ? [effect.text, ...effect.spellings] : []);
  const runs = (pattern: RegExp) => commands.some((command) => pattern.test(command));
  const filled = INSTALLERS.flatMap(([command, folder]) => runs(command) ? folder.source : []);
  return {
    by: isShell ? "shell" : "tool",
    paths: [...removed, ...others, ...landings, ...targets, ...given],
    trees: [...pathsOf(writes.filter(({ recursive }) => recursive)), ...removed, ...targets],
    doomed: [
      ...pathsOf(deletes.filter((write) => !isMoving(write, writes))),
      ...runs(CLEANS_IGNORED) ? [place.cwd] : [],
    ],
    reinstalls: filled.length > 0 ? new RegExp(filled.join("|")) : undefined,
    prunes: runs(PRUNES),
    wasConfined: () => wasConfined(call),
    rewritten: [...others, ...targets],
    mentioned: mentionedBy(call, place),
    isUnderstood: isUnderstood && !writes.some(isVague),
    isPlain: isUnderstood && deletes.length === 0,
  };
}

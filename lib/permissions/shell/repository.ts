// What a repository on disk would have git run. Git is not asked, since each git command of a line needs the answer.
import { Buffer } from "node:buffer";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { attempt } from "../../protocol/errors.ts";
import { gitCommand } from "../../workspace/git-command.ts";
import { isFile, isFolder } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import { foldersAbove } from "./disk.ts";

export interface Repository {
  /** The top of its working tree. */
  top: string;
  /** Its own git folder, and the one that it shares with other worktrees. */
  own: string;
  common: string;
}

/** The last word of each setting that names a program, or lets an address name one. */
export const PROGRAM_KEYS = "fsmonitor|external|textconv|\\w*command|\\w*cmd|clean|smudge|process|driver|pager|editor|"
  + "program|helper|askpass|gitproxy|uploadpack|receivepack|packobjectshook|vcs|allow|path";

/** A key can be neither quoted nor split, so a search of the text misses none. */
const NAMES_PROGRAM = new RegExp(
  `(^|\\])\\s*((${PROGRAM_KEYS})\\s*=(?!\\s*(true|false)\\s*$)|update\\s*=.*[!\\\\]|\\[(pager|hook|lfs[. ]))`,
  "im",
);
const HOOKS_PATH = /(?:^|\])\s*hookspath\s*=[ \t]*(.*?)\s*$/gim;

/** The mode of a submodule's entry in the index. */
const SUBMODULE_MODE = Buffer.from([0, 0, 0xe0, 0]);
const MAX_SUBMODULE_DEPTH = 4;
const LISTING_MS = 3000;

const textAt = (path: string) => (isFile(path) && attempt(() => readFileSync(path, "utf8"))) || "";

function repositoryAt(top: string, marker: string): Repository {
  const own = isFile(marker) ? resolve(top, textAt(marker).replace(/^gitdir: /, "").trimEnd()) : marker;
  return { top, own, common: resolve(own, textAt(join(own, "commondir")).trimEnd()) };
}

/**
 * The repositories that git may take a folder to be in, nearest first. A plain folder of a cloned project can be a
 * bare one, and git passes over one that is damaged.
 */
export function repositoriesAround(folder: string, { platform }: Pick<Place, "platform">): Repository[] {
  const found: Repository[] = [];
  for (const top of foldersAbove(realPath(folder, platform), platform)) {
    for (const marker of [join(top, ".git"), top]) {
      if (!existsSync(marker === top ? join(top, "HEAD") : marker)) continue;
      const repository = repositoryAt(top, marker);
      found.push(repository);
      const hasHead = /^(ref: refs\/|[\da-f]{40})/.test(textAt(join(repository.own, "HEAD")));
      if (hasHead && ["objects", "refs"].every((name) => isFolder(join(repository.common, name)))) return found;
    }
  }
  return found;
}

const settingsOf = ({ own, common }: Repository) =>
  `${textAt(join(common, "config"))}\n${textAt(join(own, "config.worktree"))}`;

const hooksPaths = (settings: string) => [...settings.matchAll(HOOKS_PATH)].map(([, path]) => path!);

/** Every folder that git may take a repository's hooks from. */
export function hookFolders(repository: Repository): string[] {
  const moved = hooksPaths(settingsOf(repository)).map((path) => resolve(repository.top, path));
  return [join(repository.common, "hooks"), ...moved];
}

/** Whether a repository or a submodule of it names a program in its settings, or has one of these hooks. */
export function runsPrograms(repository: Repository, hooks: RegExp, place: Place, depth = 0): boolean {
  const settings = settingsOf(repository);
  if (NAMES_PROGRAM.test(settings) || hooksPaths(settings).some((path) => /["\\#;~%]/.test(path))) return true;
  const names = hookFolders(repository).flatMap((folder) => attempt(() => readdirSync(folder)) ?? []);
  if (names.some((name) => !name.endsWith(".sample") && hooks.test(name))) return true;
  const submodules = submodulesOf(repository, place);
  return !submodules
    || submodules.some((inner) => depth === MAX_SUBMODULE_DEPTH || runsPrograms(inner, hooks, place, depth + 1));
}

function submodulesOf({ top, own }: Repository, place: Place): Repository[] | undefined {
  const indexes = (attempt(() => readdirSync(own)) ?? []).filter((name) => /^(index$|sharedindex)/.test(name))
    .map((name) => join(own, name)).filter(isFile);
  if (!indexes.some((index) => attempt(() => readFileSync(index))?.includes(SUBMODULE_MODE))) return [];
  return gitList(top, ["ls-files", "--stage", "-z"], place)
    ?.filter((entry) => entry.startsWith("160000"))
    .map((entry) => join(top, entry.slice(entry.indexOf("\t") + 1), ".git"))
    .filter((marker) => existsSync(marker))
    .map((marker) => repositoryAt(dirname(marker), marker));
}

/** What git prints, parted at each NUL. Nothing, when it takes too long or prints too much to tell. */
export function gitList(folder: string, query: readonly string[], place: Place): string[] | undefined {
  const { words, cwd, env } = gitCommand(folder, place.env, query);
  const { stdout, error } = process.getBuiltinModule("node:child_process")
    .spawnSync("git", words, { cwd, env, encoding: "utf8", timeout: LISTING_MS, maxBuffer: 64 << 20 });
  return error ? undefined : stdout.split("\0").filter(Boolean);
}

import { runtime } from "#runtime";
import { readdirSync, readFileSync } from "node:fs";
import { attempt, UsageError } from "../../protocol/errors.ts";
import { CHUNKS_FOLDER } from "../../protocol/version.ts";
import { credentialsPath } from "../../settings/credentials.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import { pathsOf, type Place } from "../../workspace/place.ts";
import { gitRoot, mainCheckout } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";
import { once } from "../once.ts";
import { locate } from "./location.ts";
import { type PathPattern, patternOf } from "./pattern.ts";
import type { Territory } from "./territory.ts";

/** What in a `.mercury` folder decides what the agent may do. An agent's file can shadow a read-only one. */
const PROJECT_SETTINGS = ["settings.json", "settings.local.json", "mcp.json", "hooks", "extensions", "agents"];

interface TerritoryOptions {
  place: Place;
  scratch: string;
  /** The starting folder, then each added one. */
  workspace: string[];
  readable: string[];
  /** Files, and whole folders, that count as Mercury's own settings. */
  settingsFiles: string[];
}

/** Finds the folders that a session's paths are judged against. */
export function openTerritory({ place, scratch, workspace, readable, settingsFiles }: TerritoryOptions): Territory {
  const { platform } = place;
  const { join } = pathsOf(platform);
  const real = (path: string) => locate(realPath(path, platform), platform);
  const bothWays = (path: string) => [locate(path, platform), real(path)];
  // Only writes are judged against these, so a session that only reads never looks them up.
  const project = once(() => checkoutsOf(place).map(real));
  const temp = once(() => tempFolders(place).map(real));
  const program = once(() => {
    const file = realPath(runtime.selfCommand().at(-1)!, platform);
    return (runtime.name === "node" ? [file, join(file, "..", CHUNKS_FOLDER)] : [file]).map(real);
  });
  const settings = once(() => [
    ...PROJECT_SETTINGS.map((name): PathPattern => patternOf([], `**/.mercury/${name}`)),
    ...[join(place.cwd, ".mercury", "settings.json"), ...settingsFiles].flatMap(bothWays),
  ]);
  return {
    platform,
    homes: bothWays(place.userHome),
    configHomes: bothWays(place.configHome),
    workspace: workspace.map(real),
    get project() {
      return project();
    },
    scratch: real(scratch),
    get temp() {
      return temp();
    },
    readable: readable.map(real),
    get settings() {
      return settings();
    },
    credentials: bothWays(credentialsPath(place)),
    get program() {
      return program();
    },
  };
}

/** The checkout that holds the starting folder, the main one, and its worktrees. */
export function checkoutsOf({ cwd, userHome, platform }: Place): string[] {
  const { dirname, join, resolve } = pathsOf(platform);
  const main = mainCheckout(cwd);
  // Dotfiles kept in git must not make a whole home the project of every folder in it.
  if (main === undefined || main === realPath(userHome, platform)) return [cwd];
  const records = join(main, ".git", "worktrees");
  const worktrees = (attempt(() => readdirSync(records)) ?? []).flatMap((name) => {
    const marker = attempt(() => readFileSync(join(records, name, "gitdir"), "utf8").trimEnd());
    const folder = marker && dirname(resolve(records, name, marker));
    return folder && gitRoot(folder) === folder && mainCheckout(folder) === main ? [folder] : [];
  });
  return [main, ...worktrees];
}

export function tempFolders({ env, platform, userHome }: Place): string[] {
  const { isAbsolute, join, parse } = pathsOf(platform);
  const usual = platform === "win32"
    ? [env.TEMP, env.TMP, join(userHome, "AppData", "Local", "Temp")]
    : [env.TMPDIR, "/tmp", "/var/tmp", platform === "linux" ? "/dev/shm" : undefined];
  const isUsable = (folder?: string): folder is string => !!folder && isAbsolute(folder) && parse(folder).base !== "";
  return [env.MERCURY_TMPDIR, ...usual].filter(isUsable);
}

/** The absolute paths of `--add-dir` folders, which must exist. */
export function addedFolders(folders: readonly string[], { cwd, platform }: Place): string[] {
  return folders.map((folder) => {
    const path = pathsOf(platform).resolve(cwd, folder);
    if (isFolder(path)) return path;
    throw new UsageError(`Cannot add "${folder}": there is no such folder; give --add-dir one that exists`);
  });
}

// What a confined command may write, and what it may not even read.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { credentialsPath } from "../../settings/credentials.ts";
import type { Place } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import { checkoutsOf, tempFolders } from "../paths/open-territory.ts";
import { isEnvironment } from "../shell/installs.ts";
import type { Caches } from "./caches.ts";
import { gitPathsOf } from "./git-paths.ts";
import { makePlaceholder, removePlaceholder } from "./placeholders.ts";

/** Real paths, each with what holds for it and beneath it. A later entry overrides an earlier one. */
export type Plan = { path: string; access: "write" | "read" | "none" }[];

export interface SandboxOptions {
  place: Place;
  scratch: string;
  addDirs?: string[];
  /** The folders added since the launch, as they are at each command. */
  laterDirs?: readonly string[];
  /** The folder that `memory.directory` names, which is read-only as settings are. */
  memory?: string;
}

/** How one program's plan differs from the usual. */
export interface Allowance {
  /** More folders to write. */
  opens?: string[];
  /** Whether git's settings may change, for a line that holds no code but git's. */
  setsGit?: boolean;
  /**
   * Holds all of `.git` read-only. Git saves its settings by replacing the file, which would free the new one for
   * a program that is still running.
   */
  lasting?: boolean;
  /** Whether it makes a project, which such tools refuse to do in a folder that holds anything. */
  scaffolds?: boolean;
}

/** They stay read-only even when the session has started in the home itself. */
const HOME_SETTINGS = [".gitconfig", ".config/git", ".ssh"];

export const holdsNoWork = (folder: string) =>
  attempt(() => readdirSync(folder))?.every((name) => name === ".git" || name === ".mercury") ?? false;

/** The project's checkouts, and the starting folder. */
export const rootsOf = (place: Place) => [...new Set([...checkoutsOf(place), place.cwd])];

/** Drawn afresh for each command, because worktrees and repositories appear in mid-session. */
export function planSandbox(options: SandboxOptions, caches: Caches, allowance: Allowance = {}): Plan {
  const { place, scratch, addDirs = [], laterDirs = [], memory } = options;
  const { opens = [], setsGit, lasting, scaffolds } = allowance;
  const { configHome, cwd, platform, userHome } = place;
  const roots = rootsOf(place);
  const git = roots.map((root) => gitPathsOf(root, place));
  const [gitFolders, hooks] = [git.flatMap(({ folders }) => folders), git.flatMap(({ hooks }) => hooks)];
  const ownFolders = [...roots.map((root) => join(root, ".mercury")), ...(memory ? [memory] : [])];

  // A missing folder could not be written if it should be, and could be made with anything in it if it should not.
  for (const folder of [scratch, configHome]) attempt(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  const missingHooks = hooks.filter((folder) => existsSync(dirname(folder)));
  for (const folder of [...caches.needed, ...opens, ...ownFolders, ...missingHooks]) makePlaceholder(folder);
  if (scaffolds && holdsNoWork(cwd)) removePlaceholder(join(cwd, ".mercury"));

  const isSecret = (name: string) => name.includes(basename(credentialsPath(place)));
  const secrets = (attempt(() => readdirSync(configHome)) ?? []).filter(isSecret);
  const entries = (access: Plan[number]["access"], paths: string[]) =>
    [...new Set(paths)].map((path) => ({ path: realPath(path, platform), access }));
  const present = (paths: string[]) => paths.filter((path) => existsSync(path));
  const stores = present([...caches.needed, ...caches.others, ...opens, ...environmentsOf(place)]);
  const plan = [
    ...entries("write", present(tempFolders(place))),
    // A variable such as XDG_CACHE_HOME may name the home itself.
    ...entries("write", stores.filter((folder) => !isIn(userHome, folder))),
    ...entries("read", [userHome]),
    ...entries("write", [scratch, ...roots, ...addDirs, ...laterDirs]),
    // A `.git` folder has an entry of its own so that it cannot be renamed away from its read-only hooks.
    ...entries(lasting ? "read" : "write", gitFolders),
    // Those of git may appear in the course of the line, after `git init`.
    ...entries("read", [...hooks, ...setsGit ? [] : git.flatMap(({ settings }) => settings)]),
    ...entries("read", present([configHome, ...ownFolders, ...caches.settings])),
    ...entries("read", roots.includes(userHome) ? present(HOME_SETTINGS.map((name) => join(userHome, name))) : []),
    ...entries("none", secrets.map((name) => join(configHome, name))),
  ];
  const sorted = plan.sort((one, other) => one.path.length - other.path.length);
  // Each mount costs time. One that changes nothing is kept only to hold in place a folder with read-only parts.
  const holdsParts = (folder: string) =>
    sorted.some(({ path, access }) => access !== "write" && path.startsWith(`${folder}/`));
  return sorted.filter(({ path, access }, index) =>
    accessAt(sorted.slice(0, index), path) !== access || (access === "write" && holdsParts(path))
  );
}

/** The virtual environments that are in use: one on the PATH, or one that the project links to. */
function environmentsOf({ cwd, env }: Place): string[] {
  const onPath = (env.PATH ?? "").split(":").filter((folder) => /^\/.*\/bin$/.test(folder)).map((bin) => dirname(bin));
  return [...onPath, join(cwd, ".venv"), join(cwd, "venv")].filter(isEnvironment);
}

/** Whether a path is a folder, or is beneath it. */
export const isIn = (path: string, folder: string) => `${path}/`.startsWith(join(folder, "/"));

/** What a plan lets a program do at a real path. */
export const accessAt = (plan: Plan, path: string) =>
  plan.findLast((entry) => isIn(path, entry.path))?.access ?? "read";

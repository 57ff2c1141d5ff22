import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Env, Place, Platform } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import { type Dialect, DIALECTS } from "./dialects.ts";
import { MANIFEST, readManifest } from "./manifest.ts";
import type { Project } from "./project.ts";

const MAC_APP = "/Applications/Godot.app/Contents/MacOS/Godot";
const VERSION_PATIENCE_MS = 30_000;

export interface Engine {
  executable: string;
  version: string;
  dialect: Dialect;
}

interface Need {
  /** From `project.godot`. */
  configVersion: number;
  display: boolean;
  env: Env;
}

/** The engine that the user names, or else the first on PATH, of the major version that the project was saved by. */
export async function findEngine(project: Project, { configVersion, display, env }: Need): Promise<Engine> {
  const own = DIALECTS.filter(({ configVersions }) => configVersions.includes(configVersion));
  const dialects = own.length > 0 ? own : DIALECTS;
  const named = project.place.env.MERCURY_GODOT || readManifest(project).executable;
  const usual = dialects.flatMap(({ programs, serverPrograms }) => [...display ? [] : serverPrograms, ...programs]);
  const names = named ? [named] : [...usual, ...project.place.platform === "darwin" ? [MAC_APP] : []];

  const others: string[] = [];
  for (const executable of new Set(names.flatMap((name) => locate(name, project.root, project.place) ?? []))) {
    // Godot 3 exits 255 from this, so only what it prints counts.
    const { stdout } = await runProgram([executable, "--version"], {
      cwd: project.store,
      env,
      timeoutMs: VERSION_PATIENCE_MS,
    });
    const [version, major] = /^(\d+)\.\d+\S*/m.exec(stdout) ?? [];
    const dialect = dialects.find((each) => each.major === Number(major));
    if (dialect && version) return { executable, version, dialect };
    others.push(`"${executable}" ${version ? `is ${version}` : "gives no version"}`);
  }
  const cause = others.join(", ") || `looked for ${[...new Set(names)].join(", ")}`;
  const wanted = dialects.map(({ major }) => major).join(" or ");
  throw new MercuryError(
    `Cannot find Godot ${wanted} (${cause}): put it on PATH, or name it in MERCURY_GODOT or as "executable" in ${MANIFEST}`,
  );
}

function locate(name: string, root: string, place: Place): string | undefined {
  if (!/[\\/]/.test(name)) return findProgram(name, place);
  return [resolve(root, name)].find(existsSync);
}

const USER_FOLDER_VARIABLES: Record<Platform, string[]> = {
  linux: ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"],
  darwin: ["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"],
  win32: ["APPDATA", "LOCALAPPDATA"],
};

/** The variables that put `user://` and the editor's settings under `folder`, away from the user's saved games. */
export function userFolderEnv(platform: Platform, folder: string): Env {
  return Object.fromEntries(USER_FOLDER_VARIABLES[platform].map((name) => [name, folder]));
}

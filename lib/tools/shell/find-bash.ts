import { existsSync } from "node:fs";
import { MercuryError } from "../../protocol/errors.ts";
import { type Env, pathsOf, type Platform } from "../../workspace/place.ts";
import { windowsVariable } from "../../workspace/windows-variable.ts";

/** Where bash may be, best first. On Windows that is Git's, never the one in System32, which enters WSL. */
export function bashCandidates(env: Env, platform: Platform): string[] {
  const { delimiter, isAbsolute, join } = pathsOf(platform);
  const searched = (windowsVariable("PATH", env) ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  if (platform !== "win32") return [...searched, "/bin", "/usr/bin"].map((folder) => join(folder, "bash"));

  const onPath = searched.flatMap((folder) => /^.*\\(Portable)?Git(\\current)?(?=\\|$)/i.exec(folder)?.[0] ?? []);
  const installed = [
    ["PROGRAMFILES"],
    ["PROGRAMFILES(X86)"],
    ["LOCALAPPDATA", "Programs"],
    ["USERPROFILE", "scoop/apps"],
  ]
    .flatMap(([variable = "", below = ""]) => {
      const folder = windowsVariable(variable, env);
      return folder ? [join(folder, below, "Git"), join(folder, below, "Git", "current")] : [];
    });
  return [...onPath, ...installed].map((git) => join(git, "bin", "bash.exe"));
}

let found: { searchPath: string | undefined; bash: string } | undefined;

export function findBash(env: Env, platform: Platform): string {
  if (found && found.searchPath === env.PATH) return found.bash;
  const bash = bashCandidates(env, platform).find((path) => existsSync(path));
  if (!bash) {
    const what = platform === "win32" ? "Git for Windows" : "bash";
    throw new MercuryError(`Cannot find bash: install ${what}, and put it on PATH`);
  }
  found = { searchPath: env.PATH, bash };
  return bash;
}

/** Runs a command of the user's. Without --norc, a bash whose stdin is a socket runs ~/.bashrc first. */
export const bashCommand = (command: string, { env, platform }: { env: Env; platform: Platform }): string[] => [
  findBash(env, platform),
  "--norc",
  "-c",
  command,
];

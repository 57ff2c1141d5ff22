import { runtime } from "#runtime";
import { copyFileSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { findProgram } from "../../workspace/find-program.ts";
import { type Env, pathsOf, type Place } from "../../workspace/place.ts";
import { aliasesOf, ripgrepPath } from "../search/unpack-ripgrep.ts";

/** A folder in which our ripgrep is called `rg`. The executable's own copy is named for its version. */
async function ripgrepFolder(place: Place): Promise<string> {
  const program = await ripgrepPath(place);
  if (!runtime.embeddedRipgrep?.()) return dirname(program);
  const isWindows = place.platform === "win32";
  const alias = join(aliasesOf(place), basename(program), isWindows ? "rg.exe" : "rg");
  mkdirSync(dirname(alias), { recursive: true });
  try {
    if (!existsSync(alias)) (isWindows ? copyFileSync : symlinkSync)(program, alias);
  } catch (error) {
    // Another session may have made it just now.
    if (!existsSync(alias)) throw error;
  }
  return dirname(alias);
}

/** An environment whose PATH has an `rg`: the user's own, or else ours. */
export async function withRipgrep(env: Env, place: Place): Promise<Env> {
  if (findProgram("rg", { env, platform: place.platform })) return env;
  const name = place.platform === "win32" && Object.keys(env).find((each) => /^path$/i.test(each)) || "PATH";
  // A home that cannot be written must not stop the command.
  const folder = env[name] && await ripgrepFolder(place).catch(() => undefined);
  return folder ? { ...env, [name]: env[name] + pathsOf(place.platform).delimiter + folder } : env;
}

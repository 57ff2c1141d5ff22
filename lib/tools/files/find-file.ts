import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, parse, relative } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { isAbsent } from "../../workspace/is-absent.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";

/** An error of the form `Cannot edit "src/a.ts": reason`. */
export function cannot(
  action: string,
  path: string,
  reason: string,
  toolEnv: Pick<ToolEnv, "place" | "mask">,
): MercuryError {
  return new MercuryError(toolEnv.mask(`Cannot ${action} "${shownPath(path, toolEnv.place)}": ${reason}`));
}

/** Undefined when nothing is there. Throws for a folder, and for a pipe or device, which could block for ever. */
export function findFile(action: string, path: string, toolEnv: ToolEnv): Stats | undefined {
  let stats: Stats;
  try {
    stats = statSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
  if (stats.isFile()) return stats;
  const reason = stats.isDirectory() ? "it is a folder. List it, and name a file." : "it is not a regular file.";
  throw cannot(action, path, reason, toolEnv);
}

/** The error for a path where nothing is, with the file that may have been meant. */
export function missing(action: string, path: string, toolEnv: ToolEnv): MercuryError {
  const fromShell = join(toolEnv.shellFolder, relative(toolEnv.place.cwd, path));
  const meant = [fromShell, ...namesakesOf(path)].find((other) => existsSync(other) && toolEnv.mayRead(other));
  const hint = meant
    ? `Did you mean "${shownPath(meant, toolEnv.place)}"?`
    : `Relative paths start at ${toolEnv.place.cwd}.`;
  return cannot(action, path, `it does not exist. ${hint}`, toolEnv);
}

/** Neighbours that differ only in case or extension. */
function namesakesOf(path: string): string[] {
  const stemOf = (name: string) => parse(name).name.toLowerCase();
  try {
    const names = readdirSync(dirname(path)).filter((name) => stemOf(name) === stemOf(basename(path)));
    return names.map((name) => join(dirname(path), name));
  } catch {
    return [];
  }
}

import { type Stats, statSync } from "node:fs";
import { MercuryError } from "../../protocol/errors.ts";
import { isAbsent } from "../../workspace/is-absent.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";
import { nearPaths } from "./near-paths.ts";

/** An error of the form `Cannot edit "src/a.ts": reason`. */
export function cannot(
  action: string,
  path: string,
  reason: string,
  toolEnv: Pick<ToolEnv, "place" | "mask">,
  cause?: Error,
): MercuryError {
  const message = toolEnv.mask(`Cannot ${action} "${shownPath(path, toolEnv.place)}": ${reason}`);
  return new MercuryError(message, "command", { cause });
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

const MOST_SUGGESTED = 5;

/** A name in quotes, with a word on what in it looks like something else, so that the model can copy it. */
function spelled(name: string): string {
  const odd = [...new Set(name.match(/[^\S ]|[\p{M}\p{Cf}]/gu))]
    .map((letter) => `U+${letter.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`);
  return `"${name}"${odd.length > 0 ? ` (which holds ${odd.join(", ")})` : ""}`;
}

/** The error for a path where nothing is, with the files that may have been meant. */
export function missing(action: string, path: string, toolEnv: ToolEnv): MercuryError {
  const { place, shellFolder } = toolEnv;
  const meant = nearPaths(path, place.cwd, shellFolder).slice(0, 50).filter((other) => toolEnv.mayRead(other));
  const names = meant.slice(0, MOST_SUGGESTED).map((other) => spelled(shownPath(other, place)));
  const hint = names.length > 0 ? `Did you mean ${names.join(" or ")}?` : `Relative paths start at ${place.cwd}.`;
  return cannot(action, path, `it does not exist. ${hint}`, toolEnv);
}

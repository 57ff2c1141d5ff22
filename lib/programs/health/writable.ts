import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../protocol/errors.ts";

/** Why files could not be kept in a folder, which need not exist yet. Nothing is written to find out. */
export function whyUnwritable(folder: string): string | undefined {
  if (!existsSync(folder) && dirname(folder) !== folder) return whyUnwritable(dirname(folder));
  try {
    if (!statSync(folder).isDirectory()) return `"${folder}" is not a folder`;
    accessSync(folder, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch (error) {
    return `"${folder}" cannot be read and written (${codeOf(error)})`;
  }
}

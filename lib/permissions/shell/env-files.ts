// The search for `.env` files among those that a command would print. It runs only in the modes that ask about them.
import { readdirSync } from "node:fs";
import { attempt } from "../../protocol/errors.ts";
import { pathsOf, type Platform } from "../../workspace/place.ts";
import { isEnvFileName } from "../paths/guarded.ts";
import { MAX_ENTRIES } from "../paths/survey.ts";
import { expandsTo } from "../wildcard.ts";
import { isExact } from "./values.ts";

const NOT_OUR_OWN = /^(\.git|\.?venv|node_modules|vendor|target)$/;

/** Unlike a shell's, the wildcards of a program's own filters match a leading dot. */
export const matchesName = (glob: string, name: string) => expandsTo(`_${glob}`, `_${name}`);

/**
 * The `.env` files beneath the folders that an absolute path, which may hold wildcards, stands for. Nothing, when
 * there is too much there to tell.
 */
export function envFilesBeneath(path: string, platform: Platform): string[] | undefined {
  const { join, sep } = pathsOf(platform);
  const names = path.split(sep);
  const wildAt = names.findIndex((name) => !isExact(name));
  const top = wildAt < 0 ? path : names.slice(0, wildAt).join(sep) + sep;
  const queue = [{ folder: top, wanted: wildAt < 0 ? [] : names.slice(wildAt) }];
  const found: string[] = [];
  let entriesLeft = MAX_ENTRIES;
  for (const { folder, wanted: [pattern, ...wanted] } of queue) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    for (const entry of entries.filter(({ name }) => pattern === undefined || expandsTo(pattern, name))) {
      if (!entry.isDirectory()) {
        if (pattern === undefined && isEnvFileName(entry.name)) found.push(join(folder, entry.name));
      } else if (!NOT_OUR_OWN.test(entry.name)) queue.push({ folder: join(folder, entry.name), wanted });
    }
    entriesLeft -= entries.length;
    if (entriesLeft < 0) return undefined;
  }
  return found;
}

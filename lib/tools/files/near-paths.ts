// What may have been meant by a path where nothing is.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, parse, relative } from "node:path";
import { attempt } from "../../protocol/errors.ts";

const MOST_FOLDERS = 300;
const NOT_SEARCHED = /^(\.|node_modules$|__pycache__$|target$|venv$)/;

/** A name as a person reads it: odd spaces, accents written apart and case make no difference. */
const asRead = (name: string) => name.normalize("NFKC").replace(/[\s_-]+/g, " ").replace(/[‘’]/g, "'").toLowerCase();

const entriesOf = (folder: string) => attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Whether two names differ in at most two neighbouring letters, or only in their extension. */
function isNear(one: string, other: string): boolean {
  if (parse(one).name === parse(other).name) return true;
  const shorter = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && one[head] === other[head]) head++;
  while (head + tail < shorter && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return Math.max(one.length, other.length) - head - tail <= 2 && parse(one).name.length > 3;
}

/** Paths that exist and differ from this one only in the spelling of its steps, the closest first. */
function respelled(path: string): string[] {
  if (existsSync(path) || dirname(path) === path) return [path];
  const wanted = asRead(basename(path));
  return respelled(dirname(path)).slice(0, 3).flatMap((folder) => {
    const names = entriesOf(folder).map(({ name }) => name);
    const same = names.filter((name) => asRead(name) === wanted);
    return (same.length > 0 ? same : names.filter((name) => isNear(asRead(name), wanted))).map((name) =>
      join(folder, name)
    );
  });
}

/** Files of the same name elsewhere in the project, the shallowest first. */
function namesakes(path: string, root: string): string[] {
  const wanted = asRead(basename(path));
  const [folders, found] = [[root], [] as string[]];
  for (const [index, folder] of folders.entries()) {
    if (index === MOST_FOLDERS) break;
    for (const entry of entriesOf(folder)) {
      if (asRead(entry.name) === wanted) found.push(join(folder, entry.name));
      if (entry.isDirectory() && !NOT_SEARCHED.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return found;
}

/** The likeliest first. `root` is where relative paths start. */
export function nearPaths(path: string, root: string, shellFolder: string): string[] {
  const fromShell = [join(shellFolder, relative(root, path))].filter((other) => existsSync(other));
  const near = [...fromShell, ...respelled(path)];
  return [...new Set(near.length > 0 ? near : namesakes(path, root))].filter((other) => other !== path);
}

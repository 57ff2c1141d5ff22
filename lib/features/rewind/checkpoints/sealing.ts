// Which folders are sealed: watched as a whole, with nothing kept of their contents until a call names them.
import { sha256 } from "#sha256";
import { basename, sep } from "node:path";
import { namesIn } from "./raw-path.ts";
import { statsAt, unlessClosed } from "./state.ts";

/** A folder with more entries than these is sealed. `beyond` is for one outside the project, or at the top of a home. */
export const MAX_ENTRIES = { installed: 2_000, beyond: 2_000, ignored: 50_000, all: 1_000_000 };

/** What a package manager or a build can make again. */
export const INSTALLED = /^(node_modules|\.?venv|\.tox|target|\.gradle|\.next|\.pnpm-store|Pods|vendor)$/;

/** Whether a path, given from the top of its project, is packages or a build's output. */
export const isRemade = (name: string): boolean =>
  name.split(sep).some((part) => INSTALLED.test(part) || /^(build|dist|__pycache__)$/.test(part));

/** What lies in a folder of packages. */
export const PACKAGED = /[\\/](node_modules|site-packages)[\\/]/;

/** The seals of folders whose entries are not looked at either. Any other seal is a digest. */
export const REPOSITORY = "repository";
export const UNWATCHED = "unwatched";

/** Changes when a package is added to such a folder, removed or replaced. Caches hide under names with a dot. */
export function sealOf(folder: string): string {
  if (basename(folder) === ".git") return REPOSITORY;
  const names = (unlessClosed(() => namesIn(folder)) ?? []).filter((name) => !name.startsWith(".")).sort();
  const lineOf = (name: string) => {
    const stats = unlessClosed(() => statsAt(folder + sep + name));
    return `${name}/${stats?.size}/${Math.floor(stats?.mtimeMs ?? 0)}`;
  };
  return sha256(names.map(lineOf).join("/"));
}

/** Whether a folder holds more than so many entries, at any depth. It reads no further than it must. */
export function holdsMoreThan(limit: number, folder: string): boolean {
  const paths = [folder];
  for (const path of paths) {
    if (!unlessClosed(() => statsAt(path))?.isDirectory() || basename(path) === ".git") continue;
    const names = unlessClosed(() => namesIn(path)) ?? [];
    if (paths.length + names.length > limit + 1) return true;
    for (const name of names) paths.push(path + sep + name);
  }
  return false;
}

import { existsSync } from "node:fs";
import { delimiter, join, sep } from "node:path";
import { contains } from "./contains.ts";
import type { Env } from "./place.ts";

/** Where managed worktrees are kept, below the main checkout. */
export const WORKTREES = `.mercury${sep}worktrees`;

/** The managed worktree that a folder lies in, by its path alone. */
export function worktreeAround(folder: string): { root: string; name: string; inner: string } | undefined {
  const [root = "", below] = folder.split(sep + WORKTREES + sep);
  const [name, ...inner] = below?.split(sep) ?? [];
  return name ? { root, name, inner: inner.join(sep) } : undefined;
}

/** In a worktree, an environment of the main checkout that is activated or on the PATH gives way to its copy. */
export function worktreeEnv(env: Env, cwd: string): Env {
  const here = worktreeAround(cwd);
  if (!here) return env;
  const { root, name } = here;
  const active = env.VIRTUAL_ENV;
  const ownOf = (path: string) => {
    if (!path.startsWith(root + sep)) return path;
    const isInstalled = path.includes(`${sep}node_modules${sep}`) || (!!active && contains(active, path))
      || existsSync(join(path, "..", "pyvenv.cfg"));
    const inner = worktreeAround(path)?.inner ?? path.slice(root.length);
    return isInstalled ? join(root, WORKTREES, name, inner) : path;
  };
  const key = Object.keys(env).find((each) => each.toUpperCase() === "PATH") ?? "PATH";
  return {
    ...env,
    [key]: env[key]?.split(delimiter).map(ownOf).join(delimiter),
    ...active && { VIRTUAL_ENV: ownOf(active) },
  };
}

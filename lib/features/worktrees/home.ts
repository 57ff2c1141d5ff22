import { sep } from "node:path";

/** Where managed worktrees are kept, below the main checkout. */
export const WORKTREES = `.mercury${sep}worktrees`;

/** The managed worktree that a folder lies in, by its path alone. */
export function worktreeAround(folder: string): { root: string; name: string; inner: string } | undefined {
  const [root = "", below] = folder.split(sep + WORKTREES + sep);
  const [name, ...inner] = below?.split(sep) ?? [];
  return name ? { root, name, inner: inner.join(sep) } : undefined;
}

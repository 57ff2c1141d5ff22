// Gives a worktree its own copy of the main checkout's installed packages. Through a link, an install would empty the
// main checkout's; with none, Node would look upward and run the main checkout's code.
import { constants, existsSync, lstatSync, readlinkSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { escapeRegex } from "../../protocol/escape-regex.ts";
import { contains } from "../../workspace/contains.ts";
import { git } from "../../workspace/git.ts";
import { isFree } from "./link-folders.ts";
import type { Worktree } from "./worktree.ts";

const AT_ONCE = 16;
const MAX_SCRIPT_BYTES = 1024 * 1024;

/** Made again on demand, so they are neither copied nor taken for work. */
export const CACHES = /^(\.cache|\.vite|\.vite-temp|\.vitest|\.tmp|__pycache__)$/;

/** Launchers, and the files by which an editable install or a package manager finds the checkout. */
const NAMES_CHECKOUT =
  /[\\/](\.bin|bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|[\\/](__editable__[^\\/]*\.py|_[^\\/]*editable[^\\/]*\.py|direct_url\.json|pyvenv\.cfg|\.modules\.yaml|\.pnpm-workspace-state[^\\/]*)$/;

/** The main checkout's `node_modules` folders and Python environments that the worktree has a place for, and lacks. */
export async function installedFolders({ main, cwd }: Worktree, linked: readonly string[]): Promise<string[]> {
  const ignored = await git(main, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  // An environment may ignore itself, and is then listed by its contents.
  const listed = ignored.split("\0").map((name) => name.replace(/\/(pyvenv\.cfg)?$/, "").replaceAll("/", sep));
  return [...new Set(["node_modules", ...listed])].filter((folder) => {
    const [source, copy] = [join(main.cwd, folder), join(cwd, folder)];
    const isInstalled = basename(folder) === "node_modules" || existsSync(join(source, "pyvenv.cfg"));
    if (!folder || !isInstalled || !existsSync(source) || !existsSync(dirname(copy))) return false;
    // The first release linked it.
    const isOldLink = lstatSync(copy, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(copy) === source;
    return isOldLink ? !linked.some((each) => join(cwd, each, ".") === copy) : isFree(cwd, folder.split(sep));
  });
}

/** The folder appears whole or not at all. Where the disk can, its files share space until they change. */
export async function copyInstalled({ main, cwd }: Worktree, folder: string, staging: string, signal: AbortSignal) {
  const [source, copy] = [join(main.cwd, folder), join(cwd, folder)];
  const checkout = new RegExp(`${escapeRegex(main.cwd)}(?![\\w.-])`, "g");

  async function copyEntry(inner: string): Promise<string[]> {
    const [from, to] = [join(source, inner), join(staging, inner)];
    const stats = inner ? await fs.lstat(from) : await fs.stat(from);
    if (stats.isDirectory()) {
      await fs.mkdir(to);
      return (await fs.readdir(from)).filter((name) => !CACHES.test(name)).map((name) => join(inner, name));
    }
    if (stats.isSymbolicLink()) {
      const target = await fs.readlink(from);
      const end = resolve(dirname(from), target);
      const own = isAbsolute(target) ? join(cwd, relative(main.cwd, end)) : target;
      const isJunction = isAbsolute(target) && (await fs.stat(from).catch(() => undefined))?.isDirectory();
      await fs.symlink(contains(main.cwd, end) ? own : end, to, isJunction ? "junction" : undefined);
    } else if (stats.isFile()) {
      await fs.copyFile(from, to, constants.COPYFILE_FICLONE);
      const text = stats.size <= MAX_SCRIPT_BYTES && NAMES_CHECKOUT.test(from) ? await fs.readFile(from, "utf8") : "";
      const repointed = /[\0\ufffd]/.test(text) ? text : text.replace(checkout, () => cwd);
      if (repointed !== text) await fs.chmod(to, stats.mode | 0o200).then(() => fs.writeFile(to, repointed));
    }
    return [];
  }

  const waiting = [""];
  while (waiting.length > 0) {
    signal.throwIfAborted();
    const results = await Promise.allSettled(waiting.splice(-AT_ONCE).map(copyEntry));
    for (const result of results) {
      if (result.status === "fulfilled") {
        for (const inner of result.value) waiting.push(inner);
      } else if (result.reason.code !== "ENOENT") throw result.reason;
    }
  }
  if (lstatSync(copy, { throwIfNoEntry: false })?.isSymbolicLink()) await fs.unlink(copy);
  await fs.rename(staging, copy);
}

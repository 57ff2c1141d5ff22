// A job's own copy of the project, which later edits cannot reach and to which the engine may write.
import * as fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { UsageError } from "../../protocol/errors.ts";
import { git, tryGit } from "../../workspace/git.ts";
import { gitRoot } from "../../workspace/project.ts";
import { type Project, projectPath } from "./project.ts";

const NEVER_COPIED = [".git", ".mercury"];

/** Where Godot 4 and Godot 3 keep imported assets. A copy of them spares a commit's tree most of its import. */
const IMPORT_CACHES = [".godot", ".import"];

/** The working copy when there is no `commit`. Otherwise the commit, with the working copy's `overlay` files on top. */
export interface Source {
  commit?: string;
  overlay: string[];
}

const gitPlace = ({ place }: Project, cwd: string) => ({ cwd, env: place.env });

async function commitOf(project: Project, ref: string): Promise<string | undefined> {
  if (!gitRoot(project.root) || ref.startsWith("-")) return undefined;
  const found = await tryGit(gitPlace(project, project.root), ["rev-parse", "--verify", "--quiet", `${ref}^{commit}`]);
  return found.code === 0 ? found.stdout.trim() : undefined;
}

/** Reads a `--tree` value: `working`, `ref` or `ref+a.gd,b.gd`. */
export async function resolveSource(project: Project, tree: string): Promise<Source> {
  if (tree === "working") return { overlay: [] };
  const [ref = "", ...rest] = tree.split("+");
  const commit = await commitOf(project, ref);
  if (!commit) throw new UsageError(`Cannot freeze "${ref}": git has no such commit; give a ref, or "working"`);
  const files = rest.join("+").split(",").filter(Boolean);
  return { commit, overlay: files.map((file) => projectPath(project, file, project.place.cwd)) };
}

/** The files in which a source differs from HEAD, or undefined when there is no HEAD. */
export async function changedFiles(project: Project, { commit, overlay }: Source): Promise<string[] | undefined> {
  if (!await commitOf(project, "HEAD")) return undefined;
  const list = async (...words: string[]) => (await git(gitPlace(project, project.root), words)).split("\0");
  const differing = await list("diff", "--name-only", "--relative", "-z", "HEAD", ...commit ? [commit] : [], "--");
  return [...differing, ...commit ? overlay : await list("ls-files", "--others", "--exclude-standard", "-z")];
}

/** Fills `tree` from the source. */
export async function freeze(project: Project, { commit, overlay }: Source, tree: string): Promise<void> {
  const fromWorkingCopy = (path: string) => copy(join(project.root, path), join(tree, path));
  if (!commit) return fromWorkingCopy(".");
  const submodules = await copyCommit(project, commit, tree);
  for (const path of [...IMPORT_CACHES, ...submodules]) fromWorkingCopy(path);
  for (const path of overlay) {
    if (![project.root, tree].some((folder) => fs.existsSync(join(folder, path)))) {
      throw new UsageError(`Cannot freeze "${path}": neither the working copy nor the commit has it`);
    }
    remove(join(tree, path));
    fromWorkingCopy(path);
  }
  if (!fs.existsSync(join(tree, "project.godot"))) {
    throw new UsageError(`Cannot freeze "${commit}": that commit has no project.godot here`);
  }
}

/**
 * Checks out through a throw-away repository that borrows the real one's objects, and returns the project's submodules.
 * `git archive` would leave out what is marked export-ignore, as tests often are.
 */
async function copyCommit(project: Project, commit: string, tree: string): Promise<string[]> {
  const real = gitPlace(project, project.root);
  const facts = await git(real, ["rev-parse", "--git-common-dir", "--show-object-format"]);
  const [commonDir = "", objectFormat] = facts.split("\n");
  const repository = resolve(project.root, commonDir);
  const staging = gitPlace(project, stagingOf(tree));
  try {
    fs.mkdirSync(staging.cwd, { recursive: true });
    await git(staging, ["init", "--quiet", "--template=", `--object-format=${objectFormat}`]);
    fs.writeFileSync(join(staging.cwd, ".git", "objects", "info", "alternates"), `${join(repository, "objects")}\n`);
    await git(staging, ["config", "lfs.storage", join(repository, "lfs")]);
    await git(staging, ["read-tree", "--reset", "-u", commit]);
    copy(join(staging.cwd, relative(gitRoot(project.root)!, project.root)), tree);
  } finally {
    remove(staging.cwd);
  }
  const entries = (await git(real, ["ls-tree", "-r", "-d", "-z", commit])).split("\0");
  return entries.filter((entry) => entry.startsWith("160000")).map((entry) => entry.slice(entry.indexOf("\t") + 1));
}

/** Where a commit is checked out on its way to becoming `tree`. */
export const stagingOf = (tree: string) => `${tree}.checkout`;

/** Links are followed, or the copy would change with their targets. Times are kept, since the importer goes by them. */
function copy(from: string, to: string, above: string[] = []): void {
  const stats = fs.statSync(from, { throwIfNoEntry: false });
  if (above.length === 0 && stats) fs.mkdirSync(dirname(to), { recursive: true });
  if (stats?.isFile()) {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(to, stats.atime, stats.mtime);
  } else if (stats?.isDirectory()) {
    const real = fs.realpathSync.native(from);
    if (above.includes(real)) return;
    fs.mkdirSync(to, { recursive: true });
    const names = fs.readdirSync(from).filter((name) => !NEVER_COPIED.includes(name));
    for (const name of names) copy(join(from, name), join(to, name), [...above, real]);
  }
}

/** Retries, because on Windows an engine that has just ended still holds its files. */
export const remove = (path: string) => fs.rmSync(path, { recursive: true, force: true, maxRetries: 5 });

/** The files that the engine takes for the project's own: none that is hidden, or under a `.gdignore`. */
export function visibleFiles(tree: string, prefix = ""): string[] {
  const entries = fs.readdirSync(join(tree, prefix), { withFileTypes: true });
  if (entries.some(({ name }) => name === ".gdignore")) return [];
  return entries
    .filter(({ name }) => !name.startsWith("."))
    .flatMap((entry) => entry.isDirectory() ? visibleFiles(tree, `${prefix}${entry.name}/`) : [prefix + entry.name])
    .sort();
}

// Which project a folder belongs to, and where Mercury keeps things for it. Nothing here starts git.
import { sha256 } from "#sha256";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import process from "node:process";
import { codeOf, MercuryError, messageOf } from "../protocol/errors.ts";
import type { Place } from "./place.ts";

/** With its digest, a slug stays well inside the 255 bytes that a file name may have. */
const MAX_SLUG_LENGTH = 120;

/** The top of the git checkout that holds a folder. For a linked worktree, that is the worktree. */
export function gitRoot(folder: string): string | undefined {
  const marker = join(folder, ".git");
  if (existsSync(marker) && (existsSync(join(marker, "HEAD")) || statSync(marker).isFile())) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}

/** The top of the checkout that a session works in, or its starting folder outside git. */
export const workingRoot = ({ cwd }: Pick<Place, "cwd">): string => gitRoot(cwd) ?? cwd;

/** The top of the checkout that a folder's worktree was added from; for any other checkout, its own top. */
export function mainCheckout(folder: string): string | undefined {
  const root = gitRoot(folder);
  return root && (worktreeOwner(root) ?? root);
}

/** Anyone can ship a `.git` file that points at a trusted repository, so that repository must point back. */
function worktreeOwner(root: string): string | undefined {
  const marker = join(root, ".git");
  if (!statSync(marker).isFile()) return undefined;
  try {
    const record = pathIn(marker);
    const repository = dirname(dirname(record));
    const isLinked = basename(dirname(record)) === "worktrees" && basename(repository) === ".git";
    const pointsBack = isLinked && dirname(pathIn(join(record, "gitdir"))) === realpathSync.native(root);
    return pointsBack ? dirname(repository) : undefined;
  } catch {
    return undefined; // The repository has moved or gone.
  }
}

function pathIn(pointer: string): string {
  const target = readFileSync(pointer, "utf8").replace(/^gitdir: /, "").trimEnd();
  const path = resolve(dirname(pointer), target);
  // On Windows, merely looking at another machine's share sends it the user's sign-in.
  if (path.startsWith("\\\\") && parse(path).root !== parse(pointer).root) throw new Error("a network path");
  return realpathSync.native(path);
}

/** The main checkout's top, or the starting folder outside git. */
export function projectRoot(place: Place): string {
  return mainCheckout(place.cwd) ?? place.cwd;
}

/** A readable file name for a path. The digest tells `a-b` from `a/b`. */
export function slugOf(path: string): string {
  return `${path.replace(/[^a-zA-Z0-9]/g, "-").slice(0, MAX_SLUG_LENGTH)}-${sha256(path).slice(0, 8)}`;
}

/** The folder for a project's journals and memory. It may not exist yet. */
export function projectStore(place: Place, root = projectRoot(place)): string {
  return join(place.configHome, "projects", slugOf(root));
}

/** Makes the config home if need be, closes it to other users, and returns it. */
export function ensureConfigHome({ configHome, platform }: Place): string {
  try {
    const stats = statSync(configHome, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) mkdirSync(configHome, { recursive: true, mode: 0o700 });
    else if (platform !== "win32" && stats.mode & 0o077 && stats.uid === process.getuid?.()) {
      chmodSync(configHome, 0o700);
    }
    return configHome;
  } catch (error) {
    throw new MercuryError(`Cannot use "${configHome}": ${messageOf(error)}; set MERCURY_CONFIG_DIR to another folder`);
  }
}

/** Makes a session's scratch folder, which no other user can reach, and returns its real path. */
export function scratchFolder(place: Place, sessionId: string): string {
  const temp = tempFolder(place);
  try {
    const folder = join(privateTemp(place), slugOf(projectRoot(place)), sessionId, "scratchpad");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return realpathSync.native(folder);
  } catch (error) {
    throw new MercuryError(`Cannot make a scratch folder in "${temp}": ${messageOf(error)}; set MERCURY_TMPDIR`);
  }
}

function tempFolder({ env, platform, cwd, userHome }: Place): string {
  const usual = platform === "win32" ? env.TEMP || join(userHome, "AppData", "Local", "Temp") : env.TMPDIR || "/tmp";
  return resolve(cwd, env.MERCURY_TMPDIR || usual);
}

const standIns = new Map<string, string>();

/**
 * This user's own part of the temp folder. In a shared one, another user may have taken our name first, with a link
 * or a folder that they can enter.
 */
export function privateTemp(place: Place): string {
  const temp = tempFolder(place);
  const uid = process.getuid?.() ?? undefined;
  if (uid === undefined) return join(temp, "mercury");
  const folder = join(temp, `mercury-${uid}`);
  if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && !(stats.mode & 0o077)) return folder;
  const standIn = standIns.get(folder) ?? mkdtempSync(`${folder}-`);
  standIns.set(folder, standIn);
  return standIn;
}

/**
 * Makes `<root>/.mercury`, and has git ignore one of Mercury's own entries there, such as `worktrees`.
 * The ignore file that we make ignores itself too, so `git status` stays clean.
 */
export function ignoreInGit(root: string, name: string): void {
  const file = join(root, ".mercury", ".gitignore");
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(file, `/.gitignore\n/${name}\n`, { flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    // Git does not read an ignore file through a link, and a cloned one could point anywhere.
    if (!lstatSync(file).isFile()) return;
    const text = readFileSync(file, "utf8");
    if (text.split(/\r?\n/).includes(`/${name}`)) return;
    writeFileSync(file, `${text.endsWith("\n") ? "" : "\n"}/${name}\n`, { flag: "a" });
  }
}

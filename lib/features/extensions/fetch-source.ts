// Brings a git repository or an archive into a folder, and runs nothing from it.
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { MercuryError, messageOf, UsageError } from "../../protocol/errors.ts";
import { download } from "../../workspace/download.ts";
import { git } from "../../workspace/git.ts";
import { http } from "../../workspace/http.ts";
import type { Place } from "../../workspace/place.ts";
import { ensureConfigHome } from "../../workspace/project.ts";
import { renamePatiently } from "../../workspace/rename-patiently.ts";
import { unpack } from "../../workspace/unpack.ts";
import { storePath } from "./layout.ts";
import { gitAddress } from "./plugin.ts";

export interface Source {
  kind: "git" | "folder" | "archive";
  /** An address, or an absolute path. */
  location: string;
  /** A branch, tag or commit. */
  ref?: string;
  sha256?: string;
}

const ARCHIVE = /\.(zip|tgz|tar\.gz)(\?.*)?$/i;
const WEB = /^https?:\/\//;
const REMOTE = /^(https?|ssh|git|file):\/\/|^[\w.-]+@[\w.-]+:/;

/** A text without the passwords and tokens of the addresses in it. */
export const withoutCredentials = (text: string) => text.replace(/(https?:\/\/)[^/@\s]+@/g, "$1");

/** Reads `<address>`, `<address>#<ref>`, `<archive address>#sha256=<digest>` or a path. */
export function sourceOf(given: string, { cwd }: Place): Source {
  if (REMOTE.test(given)) {
    const [location, fragment] = given.split("#", 2) as [string, string?];
    if (!WEB.test(location) || !ARCHIVE.test(location)) return { kind: "git", location, ref: fragment };
    return { kind: "archive", location, sha256: fragment?.replace(/^sha256=/, "") };
  }
  const location = resolve(cwd, given);
  const stats = fs.statSync(location, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return { kind: location.endsWith(".git") ? "git" : "folder", location };
  if (stats?.isFile() && ARCHIVE.test(location)) return { kind: "archive", location };
  if (!stats && gitAddress(given) !== given) return { kind: "git", location: gitAddress(given) };
  throw new UsageError(`Cannot add "${given}": give a git address, a folder, or a .zip, .tgz or .tar.gz`);
}

/** Does some work in a private folder beside the store, from which a rename can publish, and then removes it. */
export async function inStaging<Result>(place: Place, work: (folder: string) => Promise<Result>): Promise<Result> {
  ensureConfigHome(place);
  fs.mkdirSync(storePath(place), { recursive: true });
  const folder = fs.mkdtempSync(storePath(place, "staging-"));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Puts a staged folder in another's place. The old one goes with the staging folder. */
export function publish(staged: string, target: string, staging: string): void {
  fs.mkdirSync(dirname(target), { recursive: true });
  if (fs.existsSync(target)) renamePatiently(target, join(staging, "replaced"));
  renamePatiently(staged, target);
}

/** Resolves to the folder that holds the source's files: one in `staging`, unless it is a folder already. */
export async function fetchSource(source: Source, staging: string, place: Place): Promise<string> {
  if (source.kind === "folder") return source.location;
  try {
    return await (source.kind === "git" ? fetchGit : fetchArchive)(source, join(staging, "fetched"), place);
  } catch (cause) {
    const reason = messageOf(cause).replace(/^git \w+ failed in ".*?": /, "");
    throw new MercuryError(withoutCredentials(`Cannot fetch "${source.location}": ${reason}`), "command", { cause });
  }
}

async function fetchGit({ location, ref = "HEAD" }: Source, cwd: string, { env }: Place): Promise<string> {
  fs.mkdirSync(cwd);
  await git({ cwd, env }, ["init", "--quiet"]);
  await git({ cwd, env }, ["fetch", "--quiet", "--depth=1", "--", location, ref], { online: true });
  await git({ cwd, env }, ["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
  fs.rmSync(join(cwd, ".git"), { recursive: true, force: true });
  return cwd;
}

async function fetchArchive({ location: url, sha256 }: Source, folder: string, { env }: Place): Promise<string> {
  const path = WEB.test(url) ? join(dirname(folder), `download-${basename(new URL(url).pathname)}`) : url;
  if (sha256) await download({ url, path, sha256, env });
  else if (WEB.test(url)) {
    for await (const chunk of (await http(env).get(url)).body ?? []) fs.appendFileSync(path, chunk);
  }
  await unpack(path, folder);
  // Archives often wrap everything in one folder.
  const [only, ...others] = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== "__MACOSX");
  return only?.isDirectory() && others.length === 0 ? join(folder, only.name) : folder;
}

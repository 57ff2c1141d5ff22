// The user's yes to an extension, bound to its content.
import { sha256 } from "#sha256";
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { join, relative } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { covers } from "../../settings/folders.ts";
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import { MANIFEST } from "./layout.ts";
import type { Manifest } from "./manifest.ts";

/** File times are coarse, so a file this new may change again and keep its stamp. */
const SETTLING_MS = 100;
const SMALL_BYTES = 1024 * 1024;

interface Approval {
  /** Of `contributes`, `needs` and every file but the manifest. */
  digest: string;
  /** Of the files' sizes and times when they last had that digest. No edit can keep a file's change time. */
  stamp?: string;
}

/** By the extension's folder. */
export const approvals = (place: Place) => new RecordFile<Approval>(place, "extensions/approved.json");

interface Entry {
  path: string;
  stats: Stats;
}

function filesIn(folder: string): Entry[] {
  return readdirSync(folder).sort().flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    return stats.isDirectory() ? filesIn(path) : { path, stats };
  });
}

const stampOfFiles = (files: Entry[]) =>
  sha256(files.map(({ path, stats }) => `${path}\0${stats.ino} ${stats.size} ${stats.ctimeMs}`).join("\0"));

/** Changes whenever any file does, and reads none of them. */
export const stampOf = (root: string) => stampOfFiles(filesIn(root));

/** A stream costs more than hashing does for a small file, and an extension may have thousands. */
async function contentDigest({ path, stats }: Entry): Promise<string> {
  if (stats.size <= SMALL_BYTES) return sha256(readFileSync(path));
  return await (await import("../../workspace/download.ts")).fileDigest(path);
}

/** Throws for a link that leads outside, since its target could change unseen. */
export async function digestOf(root: string, { contributes, needs }: Manifest, { platform }: Place): Promise<string> {
  const listed: unknown[] = [contributes, needs];
  for (const { path, stats } of filesIn(root)) {
    const name = relative(root, path).replaceAll("\\", "/");
    if (stats.isSymbolicLink() && covers(realPath(root), realPath(path), platform)) {
      listed.push([name, "link", readlinkSync(path)]);
    } else if (!stats.isFile()) {
      throw new MercuryError(
        `Cannot use "${name}": an extension holds only files, folders and links that stay inside it`,
      );
    } else if (name !== MANIFEST) {
      listed.push([name, stats.mode & 0o100 ? "program" : "file", await contentDigest({ path, stats })]);
    }
  }
  return sha256(JSON.stringify(listed));
}

/** Files are hashed only when their stamp is not the one that the digest was last found under. */
export async function approvalOf(
  root: string,
  manifest: Manifest,
  place: Place,
): Promise<"given" | "none" | "outdated"> {
  const records = approvals(place);
  const approval = records.read()[root];
  if (!approval) return "none";
  const files = filesIn(root);
  const stamp = stampOfFiles(files);
  if (stamp === approval.stamp) return "given";
  const isSettled = files.every(({ stats }) => Date.now() - stats.ctimeMs > SETTLING_MS);
  if (await digestOf(root, manifest, place) !== approval.digest) return "outdated";
  const restamp = (now?: Approval) => (now?.digest === approval.digest ? { ...now, stamp } : now);
  // A config home that cannot be written costs only the time to hash again.
  if (isSettled) await Promise.allSettled([records.update(root, restamp)]);
  return "given";
}

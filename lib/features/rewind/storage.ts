// Where checkpoints are kept, what they weigh, and when they go.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { lockOf } from "../../journal/journal.ts";
import { allStores, isSessionId, namesIn, sidecarOf } from "../../journal/store.ts";
import { attempt, didSucceed } from "../../protocol/errors.ts";
import { lockHolder } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { privateTemp } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";
import { bulkAllowance, REPOSITORIES } from "./checkpoints/backups.ts";
import { dropSpareLinks, HELD } from "./checkpoints/holds.ts";
import { MIRROR_LOG, MirrorLog } from "./checkpoints/mirror-log.ts";
import { COPIES } from "./checkpoints/pending-copies.ts";
import { unreadFacts } from "./checkpoints/state.ts";

const FOLDER = "checkpoints";
export const LEDGER = "ledger.jsonl";
export const BACKUPS = "backups";
export const LAST_LOOK = "last-look";

export const MAX_SESSION_BYTES = 512 * 1024 * 1024;
const MAX_TOTAL_BYTES = 768 * 1024 * 1024;

export const checkpointsOf = (journal: string) => join(sidecarOf(journal), FOLDER);

/** What a rewind would not delete. No cap, expiry or deletion of a session reaches it. */
export const setAsideFolder = ({ configHome }: Place) => join(configHome, "set-aside");

/** Mercury's own folders, whose files are no part of any project. */
export const ownFolders = (place: Place): string[] =>
  [privateTemp(place), place.configHome].map((folder) => realPath(folder, place.platform));

/** `counts` says which names to weigh. */
export function bytesUnder(path: string, counts = (name: string) => name !== HELD): number {
  const stats = attempt(() => fs.lstatSync(path, { throwIfNoEntry: false }));
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  const names = (attempt(() => fs.readdirSync(path)) ?? []).filter(counts);
  return names.reduce((sum, name) => sum + bytesUnder(join(path, name), counts), 0);
}

/** Gives a fork its source's checkpoints. Backups never change, so the two share them where the disk allows. */
export function inheritCheckpoints(source: string, fork: string): void {
  const [from, to] = [checkpointsOf(source), checkpointsOf(fork)];
  if (!fs.existsSync(join(from, LEDGER))) return;
  fs.mkdirSync(join(to, BACKUPS), { recursive: true, mode: 0o700 });
  fs.copyFileSync(join(from, LEDGER), join(to, LEDGER));
  for (const name of namesIn(join(from, BACKUPS))) {
    const ends = [join(from, BACKUPS, name), join(to, BACKUPS, name)] as const;
    if (!didSucceed(() => fs.linkSync(...ends))) attempt(() => fs.copyFileSync(...ends));
  }
}

const sidecarsIn = (stores: string[]) =>
  stores.flatMap((store) => namesIn(store).filter(isSessionId).map((name) => join(store, name)));

/** The checkpoints of the sessions in these stores that no process holds, those unused the longest first. */
function idleCheckpoints(stores: string[]): { folder: string; usedAt: number }[] {
  return sidecarsIn(stores).flatMap((sidecar) => {
    const folder = join(sidecar, FOLDER);
    const stats = attempt(() => fs.statSync(join(folder, LEDGER))) ?? attempt(() => fs.statSync(folder));
    return stats && lockHolder(lockOf(`${sidecar}.jsonl`)) === undefined ? [{ folder, usedAt: stats.mtimeMs }] : [];
  }).sort((a, b) => a.usedAt - b.usedAt);
}

/** Deletes the checkpoints of a project's sessions that have lain unused for too long. */
export function expireCheckpoints(store: string, keepMs: number): void {
  for (const { folder, usedAt } of idleCheckpoints([store])) {
    const look = join(folder, LAST_LOOK);
    if (usedAt < Date.now() - keepMs) fs.rmSync(folder, { recursive: true, force: true });
    // The copies that a killed session left are needed only if a call was under way.
    else if (MirrorLog.read(join(look, MIRROR_LOG))) dropSpareLinks(join(look, HELD));
    else fs.rmSync(look, { recursive: true, force: true });
  }
}

const bulkIn = (folder: string) => [
  ...namesIn(join(folder, BACKUPS)).filter(unreadFacts).map((name) => join(folder, BACKUPS, name)),
  join(folder, LAST_LOOK, COPIES),
  join(folder, REPOSITORIES),
];

const sumOf = (paths: string[], weigh: (path: string) => number) => paths.reduce((sum, path) => sum + weigh(path), 0);

/** Deletes from idle sessions, in every project, until all checkpoints fit: unread files have a cap of their own. */
export function capCheckpoints(place: Place, maxBytes = MAX_TOTAL_BYTES, allowance = bulkAllowance): void {
  const all = sidecarsIn(allStores(place)).map((sidecar) => join(sidecar, FOLDER));
  const restOf = (folder: string) =>
    bytesUnder(folder, (name) => ![LAST_LOOK, REPOSITORIES].includes(name) && !unreadFacts(name));
  const bulkOf = (folder: string) => sumOf(bulkIn(folder), (file) => bytesUnder(file));
  let [rest, bulk] = [sumOf(all, restOf), sumOf(all, bulkOf)];
  const maxBulk = Math.max(maxBytes, allowance(place.configHome, bulk));
  for (const { folder } of rest > maxBytes || bulk > maxBulk ? idleCheckpoints(allStores(place)) : []) {
    if (rest <= maxBytes && bulk <= maxBulk) return;
    bulk -= bulkOf(folder);
    for (const file of bulkIn(folder)) fs.rmSync(file, { recursive: true, force: true });
    if (rest <= maxBytes) continue;
    rest -= restOf(folder);
    fs.rmSync(folder, { recursive: true, force: true });
    attempt(() => fs.rmdirSync(dirname(folder)));
  }
}

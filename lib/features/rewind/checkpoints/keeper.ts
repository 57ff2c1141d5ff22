// Sees to it that the bytes of the files that a look came across can be had again: from git, a copy or a hold.
import { sha256 } from "#sha256";
import type { GitIndex } from "./git-index.ts";
import { type Holds, isClone, isLink } from "./holds.ts";
import { beginsWith, partsOfFile } from "./parts.ts";
import type { PendingCopies } from "./pending-copies.ts";
import { type Difference, isSameThing, type Sighting } from "./sighting.ts";
import { bytesOf, type FileState, isSameTime, MAX_READ_BYTES, unlessClosed, unreadFacts } from "./state.ts";

const MIB = 1024 * 1024;

/** How much one look may copy. */
export const MAX_COPIED_BYTES = 256 * MIB;
/** The part of that which may go on files that git ignores. */
const MAX_IGNORED_BYTES = 96 * MIB;

export type FileSighting = Sighting & { state: FileState };

export const isOfAFile = (seen: Sighting | undefined): seen is FileSighting => seen?.state.kind === "file";

/** Whether its bytes would survive a write into the file. */
export const isCopied = ({ slot, object, hold }: Sighting) => !!(slot || object) || isClone(hold);

export interface Keeping {
  /** How much may be copied. */
  room: number;
  /** Whether a call is about to delete a file. */
  isDoomed(path: string): boolean;
  breathe(): Promise<void> | void;
}

interface Copying {
  /** What was at the path before, whose copy may still serve. */
  earlier?: Sighting;
  /** Leaves the file unread whatever its size, so that its backup counts toward the larger cap. */
  isBulk?: boolean;
}

export class Keeper {
  index: GitIndex | undefined;
  /** Large files that have changed since they were last copied. */
  readonly stale = new Set<string>();

  constructor(readonly copies: PendingCopies, readonly holds: Holds) {}

  /** Source is copied ahead of ignored files, and small files ahead of large ones. The rest are held. */
  async keep(differences: Difference[], { room, isDoomed, breathe }: Keeping): Promise<void> {
    const byInode = new Map<number, Sighting>();
    const unclaimed = new Set<string>();
    for (const { before } of differences) {
      if (before) byInode.set(before.ino, before);
      if (isOfAFile(before) && before.hold) unclaimed.add(before.hold);
    }
    const files = differences.filter(({ after }) => isOfAFile(after))
      .sort(({ after: a }, { after: b }) => Number(!!a!.isIgnored) - Number(!!b!.isIgnored) || a!.size - b!.size);
    let ignoredRoom = MAX_IGNORED_BYTES;
    for (const { path, before, after } of files) {
      const seen = after as FileSighting;
      const source = before?.ino === seen.ino ? before : byInode.get(seen.ino);
      if (source && this.#inherit(path, seen, source, source === before, unclaimed)) continue;
      if (before && before !== source) this.#noteRewrite(path, seen, before);
      // A log or a database would be copied again after every command, and a rewind only goes back to a prompt.
      if (before && seen.size > MAX_READ_BYTES) this.stale.add(path);
      else {
        const copied = this.copy(path, seen, seen.isIgnored ? Math.min(room, ignoredRoom) : room, { earlier: before });
        room -= copied;
        if (seen.isIgnored) ignoredRoom -= copied;
      }
      const pause = breathe();
      if (pause) await pause;
    }
    const uncopied = files.filter(({ after }) => !isCopied(after!)).sort((a, b) => b.after!.size - a.after!.size);
    for (const { path, after } of uncopied) {
      this.hold(path, after!, isDoomed(path));
      await breathe();
    }
    for (const hold of unclaimed) this.holds.retire(hold);
  }

  /** Points a file's sighting at its bytes, if git has them, or they clone, or fit in `room`. Returns the bytes copied. */
  copy(path: string, seen: FileSighting, room: number, { earlier, isBulk }: Copying = {}): number {
    if (isCopied(seen)) return 0;
    const { state, size } = seen;
    const object = seen.isFresh ? undefined : this.index?.takeObject(path, seen);
    if (object) {
      seen.object = object;
      return 0;
    }
    const staysUnread = isBulk || size > MAX_READ_BYTES;
    const clone = staysUnread || size > room ? this.holds.clone(path, seen) : undefined;
    if (!clone && size > room) return 0;
    if (!clone && staysUnread) seen.slot = unlessClosed(() => this.copies.put(partsOfFile(path, size)));
    else if (!clone) {
      const bytes = bytesOf(path, seen);
      if (!bytes) return 0;
      state.content = sha256(bytes);
      const isKept = isOfAFile(earlier) && earlier.state.content === state.content;
      seen.slot = isKept && earlier.slot || this.copies.put([bytes]);
    }
    if (clone || seen.slot) this.holds.release(path, seen);
    if (clone) seen.hold = clone;
    return seen.slot && seen.slot !== earlier?.slot ? size : 0;
  }

  /** A link is the first choice only for a file that is about to go. It would have git read a tracked file again. */
  hold(path: string, seen: Sighting, isDoomed: boolean): void {
    if (isCopied(seen) || isLink(seen.hold)) return;
    const link = isDoomed ? this.holds.link(path, seen) : undefined;
    if (link) this.holds.release(path, seen);
    seen.hold = link ?? seen.hold ?? this.holds.open(path, seen);
    if (!seen.hold && !isDoomed && !this.index?.tracked.has(path)) seen.hold = this.holds.link(path, seen);
  }

  /** Hands on what is kept of a file that has only moved, or had its mode changed. Says whether that was so. */
  #inherit(path: string, seen: FileSighting, source: Sighting, isInPlace: boolean, unclaimed: Set<string>): boolean {
    if (!isOfAFile(source) || !isSameThing(source, seen)) return false;
    const looksSame = source.size === seen.size && source.mtimeMs === seen.mtimeMs;
    if (isInPlace && looksSame && source.ctimeMs !== seen.ctimeMs) this.#noteRewrite(path, seen, source);
    // A small one is simply read again, since it may have kept its times.
    const isSame = looksSame && !seen.isRewritten && (isUnread(source) || !(source.isFresh || isInPlace));
    if (source.hold && (isSame || !isClone(source.hold)) && unclaimed.delete(source.hold)) {
      seen.hold = source.hold;
      if (!isSame) source.hold = undefined;
    }
    if (!isSame) return false;
    seen.state.content = source.state.content;
    [seen.slot, seen.object] = [source.slot, source.object];
    return true;
  }

  /** Finds out whether a file that was not read has other bytes than before, though its size and time are the same. */
  #noteRewrite(path: string, seen: FileSighting, earlier: Sighting): void {
    if (!isOfAFile(earlier) || !isUnread(earlier)) return;
    if (earlier.size !== seen.size || !isSameTime(earlier.mtimeMs, seen.mtimeMs)) return;
    const isShared = isSameThing(earlier, seen) && !isCopied(earlier);
    const parts = earlier.slot ? this.copies.get(earlier.slot) : !isShared && this.holds.contentOf(earlier)?.parts;
    // With nothing to compare, a time of change that no new mode or name accounts for must count as a write.
    const isExplained = isShared && (earlier.state.mode !== seen.state.mode || earlier.nlink + seen.nlink > 2);
    if (parts ? unlessClosed(() => !beginsWith(path, parts)) : !isExplained) seen.isRewritten = true;
  }
}

const isUnread = ({ size, hold, slot, state }: FileSighting) =>
  size > MAX_READ_BYTES || !!hold || (!!slot && !!unreadFacts(state.content));

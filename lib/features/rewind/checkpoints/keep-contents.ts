// Sees to it that the bytes of the files that a look came across can be had again.
import { sha256 } from "#sha256";
import type { GitIndex } from "./git-index.ts";
import type { PendingCopies } from "./pending-copies.ts";
import { type Difference, isSameThing, type Sighting } from "./sighting.ts";
import { bytesOf, MAX_READ_BYTES, unlessClosed } from "./state.ts";

const MIB = 1024 * 1024;

/** How much one look may copy. */
export const MAX_COPIED_BYTES = 256 * MIB;
/** The part of that which may go on files that git ignores. */
const MAX_IGNORED_BYTES = 96 * MIB;

interface Stores {
  index: GitIndex | undefined;
  copies: PendingCopies;
}

/** Points a file's sighting at its bytes, if git has them or they fit in `room`. Returns how much it copied. */
export function keepContent(path: string, seen: Sighting, room: number, { index, copies }: Stores, earlier?: Sighting) {
  const { state, size } = seen;
  if (state.kind !== "file" || seen.slot || seen.object) return 0;
  const object = seen.isFresh ? undefined : index?.takeObject(path, seen);
  if (object) {
    seen.object = object;
    return 0;
  }
  if (size > room) return 0;
  if (size > MAX_READ_BYTES) {
    seen.slot = unlessClosed(() => copies.putFile(path, size));
    return size;
  }
  const bytes = bytesOf(path, seen);
  if (!bytes) return 0;
  state.content = sha256(bytes);
  const isKept = earlier?.slot && earlier.state.kind === "file" && earlier.state.content === state.content;
  seen.slot = isKept ? earlier.slot : copies.put([bytes]);
  return isKept ? 0 : size;
}

/** Source comes ahead of ignored files, and small files ahead of large ones. */
export async function keepContents(differences: Difference[], stores: Stores, breathe: () => Promise<void> | void) {
  const byInode = new Map(differences.flatMap(({ before }) => before ? [[before.ino, before] as const] : []));
  const files = differences.filter(({ after }) => after?.state.kind === "file")
    .sort(({ after: a }, { after: b }) => Number(!!a!.isIgnored) - Number(!!b!.isIgnored) || a!.size - b!.size);
  let [room, ignoredRoom] = [MAX_COPIED_BYTES, MAX_IGNORED_BYTES];
  for (const { path, before, after } of files) {
    const seen = after!;
    if (inherit(seen, byInode.get(seen.ino), before)) continue;
    // A log or a database would be copied again after every command.
    if (before && seen.size > MAX_READ_BYTES) continue;
    const copied = keepContent(path, seen, seen.isIgnored ? Math.min(room, ignoredRoom) : room, stores, before);
    room -= copied;
    if (seen.isIgnored) ignoredRoom -= copied;
    await breathe();
  }
}

/** A file that has only moved need not be read again. One that changed in place is, since it may have kept its times. */
function inherit(seen: Sighting, source: Sighting | undefined, here: Sighting | undefined): boolean {
  if (source?.state.kind !== "file" || seen.state.kind !== "file" || !isSameThing(source, seen)) return false;
  if (source.size !== seen.size || source.mtimeMs !== seen.mtimeMs) return false;
  if (seen.size <= MAX_READ_BYTES && (source.isFresh || source === here)) return false;
  seen.state.content = source.state.content;
  [seen.slot, seen.object] = [source.slot, source.object];
  return true;
}

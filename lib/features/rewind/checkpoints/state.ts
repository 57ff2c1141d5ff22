// What is at a path, in the form that checkpoints store and compare.
import { sha256 } from "#sha256";
import { lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { dirname, sep } from "node:path";
import { codeOf } from "../../../protocol/errors.ts";
import { isAbsent } from "../../../workspace/is-absent.ts";

/** No copy is taken of a larger file ahead of a call. */
export const MAX_FILE_BYTES = 32 * 1024 * 1024;

export type State =
  | { kind: "absent" }
  | { kind: "file"; content: string; mode: number }
  | { kind: "link"; target: string }
  | { kind: "folder"; mode: number };

export interface Change {
  /** Absolute, with no link among its folders. */
  path: string;
  before: State;
  after: State;
  /** Whether the path became another name for some other file, which must not be written through. */
  isHardLinked?: boolean;
}

export const ABSENT: State = { kind: "absent" };

export const isSame = (a: State, b: State) => JSON.stringify(a) === JSON.stringify(b);

/** Whether a change concerns a file or a link, and not a folder alone. */
export const isOfFile = ({ before, after }: Change) => [before, after].some(({ kind }) => /file|link/.test(kind));

export const contains = (folder: string, path: string) =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** Stands in for the hash of a file that is too large to read, or closed to us. */
export const unreadContent = ({ size, mtimeMs }: Stats) => `unread-${size}-${mtimeMs}`;

export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

const OUT_OF_REACH = ["EACCES", "EPERM", "EBUSY", "ELOOP", "ENAMETOOLONG"];

/** A path that is closed to us, or that went while we looked, is passed over until the next look. */
export function unlessClosed<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (isAbsent(error) || OUT_OF_REACH.includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** The link or file that stands where one of a path's folders should be. */
export function obstacleTo(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return obstacleTo(folder) ?? (statsAt(folder)?.isDirectory() === false ? folder : undefined);
}

export function bytesOf(path: string, { size }: Stats): Uint8Array | undefined {
  return size > MAX_FILE_BYTES ? undefined : unlessClosed(() => readFileSync(path));
}

export function stateOf(path: string, stats: Stats | undefined, content: (stats: Stats) => string): State {
  if (!stats) return ABSENT;
  if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(path) };
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: "folder", mode };
  return stats.isFile() ? { kind: "file", content: content(stats), mode } : ABSENT;
}

/** What is at a path now. Nothing is looked for behind a link. */
export function stateAt(path: string): State {
  const content = (stats: Stats) => {
    const bytes = bytesOf(path, stats);
    return bytes ? sha256(bytes) : unreadContent(stats);
  };
  return obstacleTo(path) ? ABSENT : stateOf(path, statsAt(path), content);
}

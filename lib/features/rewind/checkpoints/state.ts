// What is at a path, in the form that checkpoints store and compare.
import { sha256 } from "#sha256";
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../../protocol/errors.ts";
import { isAbsent } from "../../../workspace/is-absent.ts";
import { raw, targetOf } from "./raw-path.ts";

/** A larger file is never read into memory, and is known by its size and time. */
export const MAX_READ_BYTES = 32 * 1024 * 1024;

/** Files take their times from a clock that lags ours by up to a tick. */
export const CLOCK_LAG_MS = 10;

export type State =
  | { kind: "absent" }
  /** `stamp` lets a file that was read be compared with one that was not. */
  | { kind: "file"; content: string; mode: number; stamp?: string }
  | { kind: "link"; target: string }
  | { kind: "folder"; mode: number };

export type FileState = Extract<State, { kind: "file" }>;

export const ABSENT: State = { kind: "absent" };

/** Stands in for the hash of a file that we have not read. */
export const unreadContent = ({ size, mtimeMs }: Pick<Stats, "size" | "mtimeMs">) => `unread-${size}-${mtimeMs}`;

/** The size and time of a content that was not read. */
export function unreadFacts(content: string): { size: number; mtimeMs: number } | undefined {
  const [, size, time] = /^unread-(\d+)-([^@]+)/.exec(content) ?? [];
  return size === undefined ? undefined : { size: Number(size), mtimeMs: Number(time) };
}

/** A time that we set comes back rounded. */
export const isSameTime = (a: number, b: number) => Math.abs(a - b) <= 1;

export function isSameContent(a: State, b: State): boolean {
  if (a.kind !== "file" || b.kind !== "file") return false;
  if (a.content === b.content) return true;
  if (!unreadFacts(a.content) && !unreadFacts(b.content)) return false;
  const [one, other] = [a, b].map(({ stamp, content }) => unreadFacts(stamp ?? content));
  return !!one && one.size === other?.size && isSameTime(one.mtimeMs, other.mtimeMs);
}

export function isSame(a: State, b: State): boolean {
  if (a.kind === "file" && b.kind === "file") return a.mode === b.mode && isSameContent(a, b);
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  if (a.kind === "folder" && b.kind === "folder") return a.mode === b.mode;
  return a.kind === b.kind;
}

/** Whether a file that was not read needs only its mode changed, and so no backup. */
export const isModeChange = (from: State, to: State): boolean =>
  to.kind === "file" && !!unreadFacts(to.content) && isSameContent(from, to) && !isSame(from, to);

/** Tells one file or folder from every other, and from a later one that is given its inode. */
export function identityOf(stats: Pick<Stats, "ino" | "birthtimeMs">): string {
  return `${stats.ino}-${Math.floor(stats.birthtimeMs)}`;
}

/** A path's folders, the nearest first. */
export function* foldersAbove(path: string): Generator<string> {
  for (let inner = path, outer; (outer = dirname(inner)) !== inner; inner = outer) yield outer;
}

/** Whether a path is one of these, or lies beneath one. */
export const isAmong = (trees: ReadonlySet<string>, path: string): boolean =>
  trees.size > 0 && (trees.has(path) || [...foldersAbove(path)].some((folder) => trees.has(folder)));

export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(raw(path), { throwIfNoEntry: false });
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

/** Whether a link or file stands where one of a path's folders should be. */
export const isObstructed = (path: string): boolean =>
  [...foldersAbove(path)].reverse().some((folder) => statsAt(folder)?.isDirectory() === false);

export function bytesOf(path: string, { size }: Pick<Stats, "size">): Uint8Array | undefined {
  return size > MAX_READ_BYTES ? undefined : unlessClosed(() => readFileSync(raw(path)));
}

/** A file is not read for this. */
export function stateOf(path: string, stats: Stats | undefined): State {
  if (!stats) return ABSENT;
  if (stats.isSymbolicLink()) return { kind: "link", target: targetOf(path) };
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: "folder", mode };
  return stats.isFile() ? { kind: "file", content: unreadContent(stats), mode } : ABSENT;
}

/** What is at a path now. */
export function stateAt(path: string): State {
  const stats = statsAt(path);
  const state = stateOf(path, stats);
  const bytes = state.kind === "file" && bytesOf(path, stats!);
  return bytes ? { ...state, content: sha256(bytes), stamp: state.content } : state;
}

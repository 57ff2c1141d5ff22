import { basename, dirname, join } from "node:path";
import { namesIn } from "./raw-path.ts";
import { ABSENT, foldersAbove, isSame, type State, stateAt, unlessClosed, unreadFacts } from "./state.ts";

export interface PreviewEntry {
  /** Where it is on disk now, if it is. */
  onDisk?: string;
  state: State;
  children?: Map<string, PreviewEntry>;
}

/** Whether a file has the very bytes of an unread content that it looks like. */
export type IsAt = (path: string, content: string) => boolean;

/** The disk as it will be after some steps, none of which has been taken. Nothing is looked for behind a link. */
export class Preview {
  readonly #tops = new Map<string, PreviewEntry>();

  at(path: string): PreviewEntry {
    const isTop = dirname(path) === path;
    const [folder, name] = isTop ? [undefined, path] : [this.at(dirname(path)), basename(path)];
    const siblings = folder ? folder.children ??= new Map() : this.#tops;
    if (!siblings.has(name)) {
      const onDisk = folder ? folder.state.kind === "folder" && folder.onDisk && join(folder.onDisk, name) : path;
      siblings.set(name, onDisk ? entryAt(onDisk) : { state: ABSENT });
    }
    return siblings.get(name)!;
  }

  /** Folders that are missing on the way are made. */
  put(path: string, entry: PreviewEntry): void {
    const folder = dirname(path);
    if (entry.state.kind !== "absent" && this.at(folder).state.kind === "absent") {
      this.put(folder, { state: { kind: "folder", mode: 0o755 } });
    }
    (this.at(folder).children ??= new Map()).set(basename(path), entry);
  }

  /** Whether a link or file stands where one of a path's folders should be. */
  isObstructed(path: string): boolean {
    return [...foldersAbove(path)].some((folder) => ["file", "link"].includes(this.at(folder).state.kind));
  }

  /** Whether the steps end where they began. */
  isAsOnDisk(isAt: IsAt): boolean {
    return [...this.#tops].every(([path, entry]) => matchesDisk(entry, path, isAt));
  }

  isEmpty(path: string): boolean {
    const { onDisk, children = new Map() } = this.at(path);
    const names = onDisk ? unlessClosed(() => namesIn(onDisk)) : [];
    return !!names?.every((name) => children.has(name))
      && [...children.values()].every(({ state }) => state.kind === "absent");
  }
}

export const entryAt = (onDisk: string): PreviewEntry => ({
  onDisk,
  state: unlessClosed(() => stateAt(onDisk)) ?? ABSENT,
});

function matchesDisk({ state, onDisk, children = new Map() }: PreviewEntry, path: string, isAt: IsAt): boolean {
  if (!isSame(state, entryAt(path).state)) return false;
  // Files that were not read may only look alike.
  if (state.kind === "file" && unreadFacts(state.content)) return onDisk ? onDisk === path : isAt(path, state.content);
  if (state.kind !== "folder") return true;
  const holdsTheSame = onDisk
    ? onDisk === path
    : unlessClosed(() => namesIn(path))?.every((name) => children.has(name));
  return !!holdsTheSame && [...children].every(([name, child]) => matchesDisk(child, join(path, name), isAt));
}

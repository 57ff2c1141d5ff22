// What a project held when we last looked, and so what has changed since.
import { sha256 } from "#sha256";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { basename, sep } from "node:path";
import { sleep } from "../../../protocol/waiting.ts";
import type { GitIndex } from "./git-index.ts";
import { IGNORE_FILE, IgnoreRules } from "./ignore-rules.ts";
import type { PendingCopies, Slot } from "./pending-copies.ts";
import {
  bytesOf,
  contains,
  isSame,
  obstacleTo,
  type State,
  stateOf,
  statsAt,
  unlessClosed,
  unreadContent,
} from "./state.ts";

/** The longest that a scan keeps the event loop waiting. */
const SLICE_MS = 10;

/** What was at a path. A file's bytes are in `slot`, in git's `object`, or nowhere. */
export interface Sighting extends Pick<Stats, "ctimeMs" | "mtimeMs" | "size" | "ino" | "nlink"> {
  state: State;
  slot?: Slot;
  object?: string;
  /** Whether it was seen so soon after a write that another could leave its times as they are. */
  isFresh: boolean;
  /** Of a folder that was listed: its entries, ignored ones too. */
  names?: Set<string>;
}

export interface Difference {
  path: string;
  before?: Sighting;
  after?: Sighting;
}

interface MirrorOptions {
  root: string;
  index: GitIndex | undefined;
  copies: PendingCopies;
  /** Whether a path is never to be looked at. */
  excludes(path: string): boolean;
  /** Beyond either of these, the mirror stops scanning and looks only at the paths that it is given. */
  maxEntries: number;
  /** Of new files to copy in one scan. */
  maxBytes: number;
}

/** A file system that counts whole seconds may round by two. The others go by the kernel's tick. */
const isFresh = ({ ctimeMs }: Stats) => Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 25);

/** A scan spends nearly all of its time here. */
function looksUnchanged(path: string, seen: Sighting): boolean {
  try {
    const { ctimeMs, mtimeMs, size, ino } = lstatSync(path);
    return seen.ctimeMs === ctimeMs && seen.mtimeMs === mtimeMs && seen.size === size && seen.ino === ino
      && !seen.isFresh;
  } catch {
    return false;
  }
}

export class Mirror {
  /** Whether the whole project is watched. */
  isScanning = false;
  readonly #seen = new Map<string, Sighting>();
  readonly #rules: IgnoreRules;
  /** Folders to list, each with whether what turns up there is merely new to us. */
  readonly #unlisted = new Map<string, boolean>();
  #differences: Difference[] = [];
  #sliceEnd = 0;

  constructor(private readonly options: MirrorOptions) {
    this.#rules = new IgnoreRules(options.root, options.index);
  }

  /** Takes in the whole project. */
  async start(): Promise<void> {
    this.isScanning = true;
    this.#visit(this.options.root, true);
    await this.#listFolders();
  }

  /** Whether a scan reaches what lies in a folder. */
  covers(folder: string): boolean {
    const { root } = this.options;
    return this.isScanning && (folder === root || (contains(root, folder) && !this.#rules.ignores(folder, true)));
  }

  /** What has changed anywhere since the last look. */
  async scan(): Promise<Difference[]> {
    if (!this.isScanning) return [];
    this.#rules.forget();
    for (const [path, seen] of this.#seen) {
      if (!looksUnchanged(path, seen)) this.#visit(path, false);
    }
    if (this.#differences.some(({ path }) => basename(path) === IGNORE_FILE)) {
      for (const [path, { names }] of this.#seen) if (names) this.#unlisted.set(path, false);
    }
    await this.#listFolders();
    return this.#differences.splice(0);
  }

  /** What has changed at these paths since the last look. They are watched from now on, whether ignored or not. */
  async look(paths: string[]): Promise<Difference[]> {
    this.#rules.forget();
    for (const path of paths) {
      const seen = this.#seen.get(path);
      if (unlessClosed(() => obstacleTo(path))) this.#drop(path);
      else if (!seen || !looksUnchanged(path, seen)) this.#visit(path, false);
    }
    await this.#listFolders();
    return this.#differences.splice(0);
  }

  #visit(path: string, isOld: boolean): void {
    unlessClosed(() => {
      const [before, stats] = [this.#seen.get(path), statsAt(path)];
      const after = stats && this.#sight(path, stats, before);
      if (!after || after.state.kind === "absent") return this.#drop(path);

      this.#seen.set(path, after);
      if (after.state.kind === "folder") {
        after.names = before?.names;
        if (this.covers(path)) this.#unlisted.set(path, isOld || (before?.state.kind === "folder" && !before.names));
      } else {
        this.#dropContents(path, before);
      }
      if (!isOld && !(before && isSame(before.state, after.state))) this.#differences.push({ path, before, after });
    });
  }

  #sight(path: string, stats: Stats, before: Sighting | undefined): Sighting {
    const { index, copies } = this.options;
    const { ctimeMs, mtimeMs, size, ino, nlink } = stats;
    const fresh = isFresh(stats);
    let slot: Slot | undefined, object: string | undefined;
    const state = stateOf(path, stats, () => {
      object = fresh ? undefined : index?.takeObject(path, stats);
      if (object) return `git-${object}`;
      const bytes = bytesOf(path, stats);
      if (!bytes) return unreadContent(stats);
      const content = sha256(bytes);
      slot = (before?.state.kind === "file" && before.state.content === content && before.slot) || copies.put(bytes);
      return content;
    });
    return { state, slot, object, ctimeMs, mtimeMs, size, ino, nlink, isFresh: fresh, names: undefined };
  }

  #drop(path: string): void {
    const before = this.#seen.get(path);
    if (!before) return;
    this.#seen.delete(path);
    this.#differences.push({ path, before });
    this.#dropContents(path, before);
  }

  #dropContents(folder: string, before: Sighting | undefined): void {
    for (const name of before?.names ?? []) this.#drop(folder + sep + name);
  }

  async #listFolders(): Promise<void> {
    const copiesLimit = this.options.copies.bytes + this.options.maxBytes;
    // A map's iterator also reaches the folders that are found on the way.
    for (const [folder, isOld] of this.#unlisted) await this.#list(folder, isOld, copiesLimit);
    this.#unlisted.clear();
  }

  async #list(folder: string, isOld: boolean, copiesLimit: number): Promise<void> {
    const { excludes, maxEntries, copies } = this.options;
    const sighting = this.#seen.get(folder);
    const entries = this.isScanning && unlessClosed(() => readdirSync(folder, { withFileTypes: true }));
    if (!sighting || !entries) return;
    const known = sighting.names;
    sighting.names = new Set(entries.map(({ name }) => name));

    for (const entry of entries) {
      const path = folder + sep + entry.name;
      if (this.#seen.has(path) || excludes(path) || this.#rules.ignores(path, entry.isDirectory())) continue;
      if (this.#seen.size >= maxEntries || copies.bytes >= copiesLimit) this.isScanning = false;
      if (!this.isScanning) return;
      // A file that was there all along, and has only ceased to be ignored, is not one that a command made.
      this.#visit(path, isOld || known?.has(entry.name) === true);
      if (performance.now() > this.#sliceEnd) await this.#breathe();
    }
  }

  async #breathe(): Promise<void> {
    await sleep();
    this.#sliceEnd = performance.now() + SLICE_MS;
  }
}

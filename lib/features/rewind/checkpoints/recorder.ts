// Finds out what calls do to files, by looking before and after each.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { messageOf } from "../../../protocol/errors.ts";
import type { Place } from "../../../workspace/place.ts";
import { gitRoot } from "../../../workspace/project.ts";
import type { Backups } from "./backups.ts";
import { GitIndex, readObjects } from "./git-index.ts";
import { type Difference, Mirror, type Sighting } from "./mirror.ts";
import { PendingCopies } from "./pending-copies.ts";
import { ABSENT, type Change, contains, isSame, type State, statsAt, unlessClosed } from "./state.ts";

const MAX_ENTRIES = 50_000;
const MAX_COPIED_BYTES = 256 * 1024 * 1024;
/** An ignored folder that a command names is copied whole, if it is no larger than this. */
const MAX_NAMED = { entries: 2_000, bytes: 64 * 1024 * 1024 };

/** What a call may change. */
export interface Reach {
  /** A shell call may change anything in the project, so its changes are inferred. */
  by: "tool" | "shell";
  /** The paths that it names, with no link among their folders. */
  paths: string[];
  /** Those of them that it reaches into. */
  trees: string[];
  /** Those of them that it removes. */
  removed: string[];
}

/** What to look at besides a scan. The trees are listed again after the call, for what it added to them. */
type Named = Pick<Reach, "paths" | "trees">;

interface RecorderOptions {
  place: Place;
  /** Mercury's own folders, whose files are no part of the project. The first takes temporary copies. */
  ownFolders: [string, ...string[]];
  backups: Backups;
  record(by: Reach["by"], changes: Change[]): void;
  /** Told of what cannot be captured. */
  warn(text: string): void;
  maxEntries?: number;
}

/** Calls may overlap: whatever changes while any shell call runs is recorded, once and in order. */
export class Recorder {
  readonly root: string;
  #watch: { mirror: Mirror; copies: PendingCopies } | undefined;
  #shellCalls = 0;
  #calls = 0;
  #queue: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(private readonly options: RecorderOptions) {
    this.root = gitRoot(options.place.cwd) ?? options.place.cwd;
  }

  /** Does a chore in the background, once the project has had its first look. No call overtakes it. */
  meanwhile(chore: () => void): void {
    this.#inTurn(chore).catch(() => {});
  }

  /** Runs a call and records its changes. A failure to capture is a warning, and never the call's failure. */
  async around<T>(reach: Reach, run: () => Promise<T>): Promise<T> {
    let start: { mirror: Mirror; named: Named } | undefined;
    await this.#inTurn(async (mirror) => {
      const byOthers = this.#shellCalls > 0;
      const differences = reach.by === "shell" || byOthers ? await mirror.scan() : [];
      // Unless a shell call is running, what differs is the user's doing.
      if (byOthers) await this.#record("shell", differences);
      const named = this.#namedBy(reach, mirror);
      await mirror.look(named.paths);
      start = { mirror, named };
    }, () => this.#count(reach, 1));
    try {
      return await run();
    } finally {
      await this.#inTurn(async (mirror) => {
        // A mirror that is younger than the call would take every named file for a new one.
        if (mirror === start?.mirror) await this.#finish(reach, mirror, start.named);
      }, () => this.#count(reach, -1));
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // Cuts short a first look that no call is waiting for.
    if (this.#watch && this.#calls === 0) this.#watch.mirror.isScanning = false;
    await this.#queue;
    this.#reset();
  }

  #count({ by }: Reach, step: number): void {
    this.#calls += step;
    if (by === "shell") this.#shellCalls += step;
  }

  #inTurn(work: (mirror: Mirror) => void | Promise<void>, then?: () => void): Promise<void> {
    const attempt = async () => {
      try {
        if (!this.#isClosed) await work(await this.#mirror());
      } catch (error) {
        this.#reset();
        this.options.warn(`Cannot save a checkpoint, so rewind may miss changes: ${messageOf(error)}`);
      } finally {
        then?.();
      }
    };
    return this.#queue = this.#queue.then(attempt, attempt);
  }

  async #mirror(): Promise<Mirror> {
    // Superseded copies pile up, so a long session starts afresh now and then.
    if (this.#watch && this.#calls === 0 && this.#watch.copies.bytes > 2 * MAX_COPIED_BYTES) this.#reset();
    if (this.#watch) return this.#watch.mirror;

    const { root, options: { place, ownFolders, maxEntries = MAX_ENTRIES } } = this;
    const isProject = !contains(root, place.userHome) && dirname(root) !== root;
    const index = isProject && gitRoot(root) ? await GitIndex.read({ ...place, cwd: root }) : undefined;
    const copies = new PendingCopies(ownFolders[0]);
    const excludes = (path: string) => this.#excludes(path);
    const mirror = new Mirror({ root, index, copies, excludes, maxEntries, maxBytes: MAX_COPIED_BYTES });
    this.#watch = { mirror, copies };
    if (isProject && !this.#isClosed && (index?.tracked.size ?? 0) < maxEntries) await mirror.start();
    return mirror;
  }

  #reset(): void {
    this.#watch?.copies.close();
    this.#watch = undefined;
  }

  #excludes(path: string): boolean {
    const isOurs = (folder: string) => contains(folder, path) && !contains(folder, this.root);
    return (path + sep).includes(`${sep}.git${sep}`) || this.options.ownFolders.some(isOurs);
  }

  #namedBy({ by, paths, trees, removed }: Reach, mirror: Mirror): Named {
    // A file that is moved in from outside must go back there, or rewind would delete its only copy.
    const isInReach = (path: string) => by === "tool" || contains(this.root, path) || removed.includes(path);
    const isWanted = (path: string) => isInReach(path) && !this.#excludes(path);
    const named: Named = { paths: paths.filter(isWanted).flatMap(withMissingFolders), trees: [] };
    for (const tree of trees.filter((tree) => isWanted(tree) && !mirror.covers(tree))) {
      const contents = this.#contentsOf(tree);
      if (!contents) continue;
      named.trees.push(tree);
      named.paths.push(...contents);
    }
    return named;
  }

  /** All that lies beneath a path, folders ahead of their contents, or undefined when that is too much. */
  #contentsOf(tree: string): string[] | undefined {
    const paths = [tree];
    let bytes = 0;
    for (const path of paths) {
      const stats = unlessClosed(() => statsAt(path));
      const names = stats?.isDirectory() ? unlessClosed(() => readdirSync(path)) : undefined;
      bytes += stats?.size ?? 0;
      if (paths.length + (names?.length ?? 0) > MAX_NAMED.entries || bytes > MAX_NAMED.bytes) {
        this.options.warn(`"${tree}" is too large for a checkpoint, so rewind will leave it as it is`);
        return undefined;
      }
      paths.push(...(names ?? []).map((name) => join(path, name)).filter((each) => !this.#excludes(each)));
    }
    return paths;
  }

  async #finish({ by }: Reach, mirror: Mirror, { paths, trees }: Named): Promise<void> {
    const scanned = by === "shell" ? await mirror.scan() : [];
    const named = await mirror.look([...paths, ...trees.flatMap((tree) => this.#contentsOf(tree) ?? [])]);
    await this.#record(by, [...scanned, ...named]);
    if (by === "tool" || mirror.isScanning) return;
    this.options.warn(
      `"${this.root}" is too large to watch, so rewind restores only the files that a tool or a command names; `
        + "start Mercury in a smaller folder, or list bulky folders in .gitignore",
    );
  }

  /** Backs up what the differences replaced, and records them. */
  async #record(by: Reach["by"], differences: Difference[]): Promise<void> {
    const { place, backups, record } = this.options;
    const objects = [...new Set(differences.flatMap(({ before }) => before?.object ?? []))];
    const fetched = new Map<string | undefined, string>();
    await readObjects(
      { ...place, cwd: this.root },
      objects,
      (object, bytes) => fetched.set(object, backups.save(bytes)),
    );

    const backedUp = ({ state, slot, object }: Sighting): State => {
      if (state.kind !== "file") return state;
      if (slot) backups.save(this.#watch!.copies.get(slot), state.content);
      return { ...state, content: fetched.get(object) ?? state.content };
    };
    const changes = differences.map(({ path, before, after }): Change => ({
      path,
      before: before ? backedUp(before) : ABSENT,
      after: after?.state ?? ABSENT,
      ...after?.state.kind === "file" && after.nlink > 1 && after.ino !== before?.ino && { isHardLinked: true },
    })).filter(({ before, after }) => !isSame(before, after));
    if (changes.length > 0) record(by, changes);
    backups.trim();
  }
}

function withMissingFolders(path: string): string[] {
  const folder = dirname(path);
  return folder === path || existsSync(folder) ? [path] : [...withMissingFolders(folder), path];
}

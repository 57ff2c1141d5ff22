// What a project, and the paths that calls named, held when we last looked, and so what has changed since.
import { basename, dirname, sep } from "node:path";
import { pacer } from "../../../protocol/waiting.ts";
import { contains } from "../../../workspace/contains.ts";
import { FolderWatch } from "./folder-watch.ts";
import type { GitIndex } from "./git-index.ts";
import { IGNORE_FILE, IgnoreRules } from "./ignore-rules.ts";
import { type Keeper, MAX_COPIED_BYTES } from "./keeper.ts";
import { namesIn } from "./raw-path.ts";
import { holdsMoreThan, INSTALLED, MAX_ENTRIES, REPOSITORY, sealOf, UNWATCHED } from "./sealing.ts";
import { type Difference, isSameThing, looksUnchanged, type Sighting, sightingOf } from "./sighting.ts";
import { isAmong, isObstructed, statsAt, unlessClosed } from "./state.ts";

/** How much is copied of paths that are only watched for one call, before what it names is seen to. */
const MAX_PASSING_BYTES = 16 * 1024 * 1024;

/** What to look at, whether or not it is in the project. */
export interface Named {
  paths: string[];
  /** Those of them whose contents count too. */
  trees: string[];
}

const isDigest = (seal: string | undefined) => !!seal && seal !== REPOSITORY && seal !== UNWATCHED;

interface MirrorOptions {
  root: string;
  keeper: Keeper;
  /** Given when the root is a home: whether a folder at its top is left unwatched. */
  skips?(folder: string): boolean;
  /** Whether a path is never to be looked at. */
  excludes(path: string): boolean;
  /** Hears of each sighting that a look changed. */
  onChange(path: string, sighting: Sighting | undefined): void;
}

export class Mirror {
  /** Paths that no watched folder reports on, and that each look must therefore visit. */
  readonly #polled = new Set<string>();
  /** Listed folders that the system would not watch. */
  readonly #unwatched = new Set<string>();
  readonly #sealed = new Set<string>();
  readonly #differences = new Map<string, Difference>();
  /** Folders to list, each with whether what turns up there is merely new to us. */
  readonly #unlisted = new Map<string, boolean>();
  /** The paths of this look that were there all along. */
  readonly #old = new Set<string>();
  /** The project first, and then its annexes, each with its ignore rules. */
  readonly #tops = new Map<string, IgnoreRules>();
  readonly #newLinks = new Set<string>();
  #watch: FolderWatch | undefined;
  /** The trees that the call which is being taken in will delete. Nothing in them is sealed. */
  #doomed = new Set<string>();
  /** The sealed folders that were opened up for such a call. */
  readonly #opened = new Set<string>();
  #pace = pacer();
  #isStopped = false;

  /** `seen` is given to go on from an earlier process's last look. */
  constructor(private readonly options: MirrorOptions, readonly seen = new Map<string, Sighting>()) {
    this.#tops.set(options.root, new IgnoreRules(options.root, undefined));
    for (const [path, { seal }] of seen) if (seal) this.#sealed.add(path);
  }

  /** Takes in the whole project. */
  async start(index: GitIndex | undefined): Promise<void> {
    const { root } = this.options;
    this.options.keeper.index = index;
    this.#tops.set(root, new IgnoreRules(root, index));
    this.#watch = FolderWatch.open();
    this.#visit(root, { isTree: true, isOld: true });
    await this.#finish();
  }

  /** Watches these folders too from now on, as it does the project. */
  async annex(folders: string[]): Promise<void> {
    for (const top of folders) if (!this.topOf(top)) this.#tops.set(top, new IgnoreRules(top, undefined));
    for (const top of this.#tops.keys()) {
      if (top !== this.options.root && !this.seen.get(top)?.names) this.#visit(top, { isTree: true, isOld: true });
    }
    await this.#finish();
  }

  /** The project or annex that a path lies in. */
  topOf(path: string): string | undefined {
    for (const top of this.#tops.keys()) if (contains(top, path)) return top;
  }

  /** The links that have been seen since this was last asked. */
  takeNewLinks(): string[] {
    const links = [...this.#newLinks];
    this.#newLinks.clear();
    return links;
  }

  /** What has changed since the last look: at the named paths and, if asked, everywhere else that is watched. */
  async look(named: Named, isEverywhere: boolean): Promise<Difference[]> {
    if (isEverywhere) {
      const reported = this.#watch?.changed();
      // Folders come ahead of their contents, so that nothing is looked for behind a new link.
      const suspects = reported ? [...new Set([...reported, ...this.#polled])].sort() : [...this.seen.keys()];
      for (const path of suspects) if (this.seen.has(path)) this.#check(path);
    }
    const trees = new Set(named.trees);
    for (const path of named.paths) {
      if (this.seen.has(path)) this.#check(path);
      if (!this.seen.has(path) && !unlessClosed(() => isObstructed(path))) {
        this.#visit(path, { isTree: trees.has(path) });
      }
    }
    return await this.#finish();
  }

  /** Watches these paths from now on, and every entry of the `doomed` trees. Returns the paths that do not exist. */
  async take({ paths, trees }: Named, doomed: string[] = []): Promise<string[]> {
    this.#doomed = new Set(doomed);
    const opened = [...this.#sealed].filter((folder) => isAmong(this.#doomed, folder));
    for (const folder of opened) this.#opened.add(folder);
    const toList = new Set([...trees, ...opened]);
    for (const path of [...paths, ...opened]) {
      const isUnlisted = toList.has(path) && !this.seen.get(path)?.names;
      if (this.seen.has(path) && !isUnlisted) continue;
      if (!unlessClosed(() => isObstructed(path))) this.#visit(path, { isTree: isUnlisted, isOld: true });
    }
    await this.#finish(MAX_PASSING_BYTES);
    this.#doomed.clear();
    return paths.filter((path) => !this.seen.has(path));
  }

  /** Seals again what was opened up and is still there, so that later looks do not pay for it. */
  async reseal(): Promise<void> {
    if (this.#opened.size === 0) return;
    const folders = [...this.#opened].filter((folder) => this.seen.get(folder)?.names);
    this.#opened.clear();
    for (const folder of folders) this.forget(folder);
    for (const folder of folders) this.#visit(folder, { isTree: true, isOld: true });
    await this.#finish();
  }

  /** The sealed folders that are watched as a whole. */
  get sealed(): string[] {
    return [...this.#sealed].filter((folder) => isDigest(this.seen.get(folder)!.seal));
  }

  get repositories(): string[] {
    return [...this.#sealed].filter((folder) => this.seen.get(folder)!.seal === REPOSITORY);
  }

  /** How many bytes of the copies are of files as they are now. */
  get copiedBytes(): number {
    let bytes = 0;
    for (const { slot } of this.seen.values()) bytes += slot?.length ?? 0;
    return bytes;
  }

  /** Stops watching a tree. */
  forget(path: string): void {
    this.#drop(path);
    for (const { path, before } of this.#differences.values()) {
      if (before?.hold) this.options.keeper.holds.retire(before.hold);
      this.options.onChange(path, undefined);
    }
    this.#differences.clear();
  }

  /** Cuts short a look that is under way. */
  stop(): void {
    this.#isStopped = true;
  }

  close(): void {
    this.#watch?.close();
    this.#watch = undefined;
  }

  *within(folder: string): Generator<string> {
    for (const name of this.seen.get(folder)?.names ?? []) {
      yield folder + sep + name;
      yield* this.within(folder + sep + name);
    }
  }

  /** Where nothing reports changes, a look spends nearly all of its time here. */
  #check(path: string): void {
    unlessClosed(() => {
      const seen = this.seen.get(path)!;
      const isLoose = !this.seen.get(dirname(path))?.names;
      const stats = isLoose && isObstructed(path) ? undefined : statsAt(path);
      if (!stats) return this.#drop(path);
      if (!looksUnchanged(seen, stats) || (seen.seal && this.#watch)) {
        this.#visit(path, { isTree: !isLoose || !!(seen.names ?? seen.seal) });
      }
    });
  }

  #visit(path: string, { isTree, isOld = false }: { isTree: boolean; isOld?: boolean }): void {
    const stats = unlessClosed(() => statsAt(path));
    const after = stats && unlessClosed(() => sightingOf(path, stats));
    if (!after || after.state.kind === "absent") return this.#drop(path);
    after.nlink -= this.options.keeper.holds.linksTo(after);
    const before = this.seen.get(path);
    const same = before && isSameThing(before, after) ? before : undefined;
    if (before?.state.kind === "folder" && !same) this.#drop(path);

    const parent = this.seen.get(dirname(path));
    const isFolder = after.state.kind === "folder";
    after.isIgnored = same ? same.isIgnored : parent?.isIgnored || this.isIgnored(path, isFolder);
    if (isFolder && (isTree || parent?.names)) {
      after.names = same?.names;
      after.hold = same?.hold;
      after.seal = after.names ? undefined : this.#sealFor(path, after, same?.seal, parent);
      if (!after.seal && !this.#unlisted.has(path)) this.#unlisted.set(path, isOld || (!!same && !same.names));
    }
    if (basename(path) === IGNORE_FILE) this.#tops.forEach((rules) => rules.forget());
    if (after.state.kind === "link") this.#newLinks.add(path);
    parent?.names?.add(basename(path));
    if (isOld) this.#old.add(path);
    this.#note(path, after);
    // A file with a second name may be written through that one.
    const isReported = parent?.names && !this.#unwatched.has(dirname(path)) && !this.#unwatched.has(path)
      && (isFolder || after.nlink === 1);
    if (isReported && (!isDigest(after.seal) || this.#watch?.add(path, after.dev))) {
      this.#polled.delete(path);
    } else this.#polled.add(path);
  }

  isIgnored(path: string, isFolder: boolean): boolean {
    const top = this.topOf(path);
    return !!top && path !== top && this.#tops.get(top)!.ignores(path, isFolder);
  }

  /** The seal of a folder that has not been listed, if it is to have one. */
  #sealFor(folder: string, { isIgnored }: Sighting, earlier?: string, parent?: Sighting): string | undefined {
    const { root, skips } = this.options;
    const name = basename(folder);
    if (this.#tops.has(folder)) return undefined;
    if (name === ".git" || this.seen.size > MAX_ENTRIES.all) return sealOf(folder);
    if (isAmong(this.#doomed, folder)) return undefined;
    if (earlier) return isDigest(earlier) ? sealOf(folder) : earlier;
    if (skips && dirname(folder) === root) {
      return skips(folder) || holdsMoreThan(MAX_ENTRIES.beyond, folder) ? UNWATCHED : undefined;
    }
    // Only the top of an ignored or a named tree is measured.
    if (parent?.names && (!isIgnored || parent.isIgnored)) return undefined;
    const limit = MAX_ENTRIES[INSTALLED.test(name) ? "installed" : parent?.names ? "ignored" : "beyond"];
    return holdsMoreThan(limit, folder) ? sealOf(folder) : undefined;
  }

  #note(path: string, after: Sighting | undefined): void {
    const { before } = this.#differences.get(path) ?? { before: this.seen.get(path) };
    this.#differences.set(path, { path, before, after });
    if (after) this.seen.set(path, after);
    else this.seen.delete(path);
    if (after?.seal) this.#sealed.add(path);
    else this.#sealed.delete(path);
  }

  #drop(path: string): void {
    const before = this.seen.get(path);
    if (!before) return;
    this.#note(path, undefined);
    this.seen.get(dirname(path))?.names?.delete(basename(path));
    this.#polled.delete(path);
    this.#unwatched.delete(path);
    this.#unlisted.delete(path);
    this.#watch?.remove(path);
    for (const name of before.names ?? []) this.#drop(path + sep + name);
  }

  async #finish(room = MAX_COPIED_BYTES): Promise<Difference[]> {
    this.#pace = pacer();
    // A map's iterator also reaches the folders that are found on the way.
    for (const [folder, isOld] of this.#unlisted) {
      this.#unlisted.delete(folder);
      if (!this.#isStopped) await this.#list(folder, isOld);
    }
    const differences = [...this.#differences.values()];
    this.#differences.clear();
    if (this.#isStopped) return [];
    const keeping = { room, isDoomed: (path: string) => isAmong(this.#doomed, path), breathe: () => this.breathe() };
    await this.options.keeper.keep(differences, keeping);
    for (const { path, after } of differences) this.options.onChange(path, after);
    const news = differences.filter(({ path }) => !this.#old.has(path));
    this.#old.clear();
    return news;
  }

  async #list(folder: string, isOld: boolean): Promise<void> {
    const sighting = this.seen.get(folder);
    if (sighting?.state.kind !== "folder") return;
    // The watch comes first, so that nothing can happen between it and the listing.
    if (!sighting.names && !this.#watch?.add(folder, sighting.dev)) {
      this.#unwatched.add(folder);
      this.#polled.add(folder);
    }
    const names = unlessClosed(() => namesIn(folder));
    if (!names) return;
    const [known, present] = [sighting.names ??= new Set(), new Set(names)];
    for (const name of known) if (!present.has(name)) this.#drop(folder + sep + name);
    for (const name of names) {
      const path = folder + sep + name;
      if (known.has(name) || this.options.excludes(path)) continue;
      this.#visit(path, { isTree: true, isOld: isOld && !this.#differences.has(path) });
      const pause = this.breathe();
      if (pause) await pause;
      if (this.#isStopped) return;
    }
  }

  /** Lets the event loop run, if it has been kept waiting. */
  breathe(): Promise<void> | void {
    return this.#pace();
  }
}

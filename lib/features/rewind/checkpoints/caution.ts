// Ahead of a call: keeps what it names before all else, and says what a rewind could not bring back.
import { basename, dirname, join, relative } from "node:path";
import { contains } from "../../../workspace/contains.ts";
import type { Place } from "../../../workspace/place.ts";
import type { Backups } from "./backups.ts";
import { type FileSighting, isCopied, isOfAFile, type Keeper, MAX_COPIED_BYTES } from "./keeper.ts";
import type { Mirror } from "./mirror.ts";
import { isWatchable, type Reach } from "./reach.ts";
import { INSTALLED, isRemade, PACKAGED } from "./sealing.ts";
import type { Sighting } from "./sighting.ts";
import { isAmong, MAX_READ_BYTES } from "./state.ts";

/** How much is copied of the files that a call says it will write into. The call waits for it. */
const MAX_REWRITTEN_BYTES = 2 * 1024 ** 3;

/** How much of the project is copied in all before a program runs that may write into any file. The call waits. */
const MAX_PROJECT_BYTES = 2 * 1024 ** 3;

/** How many nested repositories are held before such a program, and how much of each is copied and not linked. */
const MAX_NESTED = 20;
const MAX_NESTED_BYTES = 16 * 1024 * 1024;

/** The records that a package manager writes into, where it replaces every other file. */
const INSTALL_RECORD = /(lock\.(json|yaml)|\.modules\.yaml|\.pnpm-workspace-state.*|\.yarn-.*|\.pth)$/;

interface CautionOptions {
  root: string;
  place: Place;
  mirror: Mirror;
  keeper: Keeper;
  backups: Backups;
  onChange(path: string, sighting: Sighting): void;
}

export class Caution {
  #input: string | undefined;
  #hasCopiedRest = false;
  #hasSurveyed = false;

  constructor(private readonly options: CautionOptions) {}

  /** Returns what the user should know before the call runs. */
  async prepare(reach: Reach, input: string): Promise<string[]> {
    // A rewind only goes back to a prompt, so one copy for each is enough.
    if (input !== this.#input) {
      this.#copyStale();
      this.options.keeper.holds.dropRepositories();
      this.#hasCopiedRest = false;
    }
    this.#input = input;
    if (reach.prunes || reach.paths.includes(join(this.options.root, ".git"))) await this.#copyTracked();
    const isUnforeseen = reach.by === "shell" && !reach.isUnderstood;
    if (isUnforeseen && !this.#hasCopiedRest) await this.#copyRest();
    const lost = this.#keepNamed(reach);
    lost.push(...await this.#holdRepositories(this.#doomedRepositories(reach), MAX_REWRITTEN_BYTES));
    const warnings = lost.length > 0
      ? [`Rewind cannot undo what this call does to ${this.#listed(lost)}: there is no room for a copy`]
      : [];
    if (!isUnforeseen || this.#hasSurveyed) return warnings;
    this.#hasSurveyed = true;
    return [...warnings, ...this.#survey()];
  }

  #copyStale(): void {
    const { mirror, keeper, onChange } = this.options;
    let room = MAX_COPIED_BYTES;
    for (const path of keeper.stale) {
      const seen = mirror.seen.get(path);
      if (!isOfAFile(seen)) continue;
      room -= keeper.copy(path, seen, room);
      onChange(path, seen);
    }
    keeper.stale.clear();
  }

  /** Copies the files that git's objects stood in for, since those may be about to go. */
  async #copyTracked(): Promise<void> {
    const { mirror, keeper, onChange } = this.options;
    keeper.index?.forgetObjects();
    this.#hasCopiedRest = false;
    let room = MAX_COPIED_BYTES;
    for (const [path, seen] of mirror.seen) {
      if (!isOfAFile(seen) || !seen.object) continue;
      seen.object = undefined;
      room -= keeper.copy(path, seen, room);
      keeper.hold(path, seen, false);
      onChange(path, seen);
      await mirror.breathe();
    }
  }

  /** The repositories that a call is about to delete. `git clean` dooms the whole project, and spares its own. */
  #doomedRepositories({ doomed = [] }: Reach): string[] {
    const { root, mirror } = this.options;
    const own = join(root, ".git");
    const isDoomed = (path: string) =>
      path === own ? doomed.includes(own) : doomed.some((tree) => contains(tree, path));
    return doomed.length > 0 ? mirror.repositories.filter(isDoomed) : [];
  }

  /** The repositories that a program may delete along with a folder. */
  #nestedRepositories(): string[] {
    const { mirror } = this.options;
    const isNested = (path: string) => ![undefined, dirname(path)].includes(mirror.topOf(path));
    return mirror.repositories.filter((path) => isNested(path) && !PACKAGED.test(path)).slice(0, MAX_NESTED);
  }

  /** Returns those that cannot be held. */
  async #holdRepositories(paths: string[], room: number): Promise<string[]> {
    const { mirror, keeper, backups, onChange } = this.options;
    const lost: string[] = [];
    for (const path of paths) {
      const seen = mirror.seen.get(path)!;
      seen.hold = keeper.holds.repository(path, Math.min(room, backups.diskRoom));
      if (!seen.hold) lost.push(path);
      onChange(path, seen);
      await mirror.breathe();
    }
    return lost;
  }

  /** The files of the project and its annexes that a write would destroy. */
  #uncopied(): { path: string; seen: FileSighting; isOutput: boolean }[] {
    const { mirror } = this.options;
    const files = [];
    for (const [path, seen] of mirror.seen) {
      if (!isOfAFile(seen) || isCopied(seen)) continue;
      const top = mirror.topOf(path);
      if (top) files.push({ path, seen, isOutput: !!seen.isIgnored && isRemade(relative(top, path)) });
    }
    return files;
  }

  /** Copies what a look had no room for, the smallest first: databases, data sets and media are often only copies. */
  async #copyRest(): Promise<void> {
    const { mirror, keeper, backups, onChange } = this.options;
    this.#hasCopiedRest = true;
    await this.#holdRepositories(this.#nestedRepositories(), MAX_NESTED_BYTES);
    const files = this.#uncopied().filter(({ isOutput }) => !isOutput).sort((a, b) => a.seen.size - b.seen.size);
    if (files.length === 0) return;
    let room = Math.min(MAX_PROJECT_BYTES - mirror.copiedBytes, backups.diskRoom);
    for (const { path, seen } of files) {
      room -= keeper.copy(path, seen, room, { isBulk: true });
      if (isCopied(seen)) onChange(path, seen);
      await mirror.breathe();
    }
  }

  /** Returns the files that the call is about to destroy, and that no backup will take. */
  #keepNamed({ paths, trees, doomed = [], rewritten = [], mentioned = [], reinstalls }: Reach): string[] {
    const { mirror, keeper, backups, onChange } = this.options;
    const [doomedTrees, rewrittenFiles] = [new Set(doomed), new Set(rewritten)];
    const isNamed = (path: string) => !mentioned.includes(path);
    const named = new Set(paths.filter(isNamed));
    for (const tree of new Set([...trees.filter(isNamed), ...doomed])) {
      for (const path of mirror.within(tree)) named.add(path);
    }

    const lost: string[] = [];
    let room = MAX_COPIED_BYTES;
    let rewrittenRoom = MAX_REWRITTEN_BYTES;
    let backupRoom: number | undefined;
    for (const path of named) {
      const seen = mirror.seen.get(path);
      if (!isOfAFile(seen) || seen.object || (seen.slot && seen.size <= MAX_READ_BYTES)) continue;
      backupRoom ??= backups.bulkRoom;
      const isRewritten = rewrittenFiles.has(path) || (!!reinstalls && INSTALL_RECORD.test(path));
      const isDoomed = !isRewritten && isAmong(doomedTrees, path);
      if (isDoomed) keeper.hold(path, seen, true);
      // A hold survives a deletion, and only a copy survives a write.
      const isHeld = isDoomed && !!seen.hold;
      if (isRewritten) rewrittenRoom -= keeper.copy(path, seen, Math.min(rewrittenRoom, backupRoom));
      else if (!isHeld) room -= keeper.copy(path, seen, room);
      onChange(path, seen);
      if (!isRewritten && !isDoomed) continue;
      if ((isHeld || isCopied(seen)) && seen.size <= backupRoom) backupRoom -= seen.size;
      else lost.push(path);
    }
    return lost;
  }

  /** What a program that works out its own paths could do for good. */
  #survey(): string[] {
    const { root, place, mirror } = this.options;
    const onlyNamed = "so rewind restores only what a tool or a command names there";
    if (!isWatchable(root, place) || root === place.userHome) {
      const what = root === place.userHome ? "The hidden and the large folders of" : "The folders of";
      return [`${what} "${root}" are not watched, ${onlyNamed}; start Mercury in a project's folder`];
    }
    const folders = mirror.sealed.filter((folder) => mirror.topOf(folder) && !INSTALLED.test(basename(folder)));
    const files = this.#uncopied().flatMap(({ path, seen, isOutput }) =>
      !isOutput || seen.size > MAX_READ_BYTES ? path : []
    );
    return [
      folders.length > 0 && `There are too many files to watch in ${this.#listed(folders)}, ${onlyNamed}`,
      files.length > 0 && `No copy is kept of ${this.#listed(files)}, so rewind cannot undo a program's write into it`,
    ].filter((text) => text !== false);
  }

  #listed([first = "", ...others]: string[]): string {
    const { root } = this.options;
    const name = contains(root, first) ? relative(root, first) : first;
    return `"${name}"${others.length > 0 ? ` and ${others.length} more` : ""}`;
  }
}

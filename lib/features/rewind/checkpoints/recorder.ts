// Finds out what calls and background work do to files, by looking before and after.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { messageOf } from "../../../protocol/errors.ts";
import { contains } from "../../../workspace/contains.ts";
import type { Place } from "../../../workspace/place.ts";
import { gitRoot, workingRoot } from "../../../workspace/project.ts";
import { WORKTREES } from "../../../workspace/worktree-paths.ts";
import { annexesOf } from "./annexes.ts";
import type { Backups } from "./backups.ts";
import { Caution } from "./caution.ts";
import { eventsOf } from "./events-of.ts";
import { type FileEvent, isMove, pathsOf } from "./events.ts";
import { GitIndex } from "./git-index.ts";
import { HELD, Holds } from "./holds.ts";
import { isActivityLog, isPrivateFolder } from "./home-entries.ts";
import { Keeper, MAX_COPIED_BYTES } from "./keeper.ts";
import type { Batch } from "./ledger.ts";
import { MIRROR_LOG, MirrorLog } from "./mirror-log.ts";
import { Mirror, type Named } from "./mirror.ts";
import { COPIES, PendingCopies } from "./pending-copies.ts";
import { isWatchable, narrowed, type Reach } from "./reach.ts";
import type { Difference, Sighting } from "./sighting.ts";
import { statsAt } from "./state.ts";
import type { Telling } from "./tell-events.ts";

const BEAT_MS = 500;
/** How long after our last beat a call may have gone on: the watchdog gives it a second. */
const AFTERLIFE_MS = 3000;

interface RecorderOptions {
  place: Place;
  /** Where the last look is kept while this recorder lives. */
  folder: string;
  /** Mercury's own folders, whose files are no part of the project. */
  ownFolders: string[];
  backups: Backups;
  /** The folders that the user has added to the project. */
  addedFolders?(): readonly string[];
  /** The input that what happens now belongs to. */
  input(): string;
  record(batch: Batch): void;
  recorded(): readonly Batch[];
  /** Whether work that the agent started is running outside any call. */
  hasJobs(): boolean;
  /** Told of what cannot be captured. */
  warn(text: string): void;
}

interface Watch {
  mirror: Mirror;
  keeper: Keeper;
  caution: Caution;
  log: MirrorLog;
  isWhole: boolean;
}

/** Whose doing some differences are. */
type Attribution = Pick<Batch, "input"> & Pick<Reach, "by"> & Omit<Telling, "backUp" | "keepWhole">;

const isMostlySuperseded = ({ keeper: { copies }, mirror }: Watch) =>
  copies.bytes > 2 * MAX_COPIED_BYTES && copies.bytes > 2 * mirror.copiedBytes;

/** Calls may overlap: whatever changes while any shell call or job runs is recorded, once and in order. */
export class Recorder {
  readonly root: string;
  readonly #calls = new Set<Reach>();
  /** What is never looked at. */
  readonly #ours: string[];
  #watch: Watch | undefined;
  #hadJobs = false;
  #lastLook = { anywhere: 0, everywhere: 0 };
  #beat: ReturnType<typeof setInterval> | undefined;
  #queue: Promise<void> = Promise.resolve();
  #waiting = 0;
  #isClosed = false;

  constructor(private readonly options: RecorderOptions) {
    this.root = workingRoot(options.place);
    const inProject = [WORKTREES, join(".mercury", ".gitignore")].map((name) => join(this.root, name));
    this.#ours = [...options.ownFolders.filter((folder) => !contains(folder, this.root)), ...inProject];
    this.#inTurn(() => this.#recover());
  }

  /** Takes the slow first look at the project in the background, after a chore. No call overtakes it. */
  warmUp(chore: () => void): void {
    this.#inTurn(async () => {
      chore();
      if (!this.#watch?.isWhole) await this.#look(await this.#open(true), true);
    });
  }

  /** Resolves once all that has happened so far is recorded. */
  catchUp(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#watch && this.#isOpenEnded) await this.#look(this.#watch, true);
    });
  }

  /** Runs a rewind between two looks, and takes what changes meanwhile for nobody's doing, although jobs are running. */
  overlook<T>(rewind: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(rewind);
    this.#queue = done.then(() => {}, () => {});
    this.#inTurn(async () => {
      if (!this.#watch || !this.#isOpenEnded) return;
      await this.#watch.mirror.look(this.#named, true);
      await this.#look(this.#watch, true);
    });
    return done;
  }

  /** Runs a call and records its changes. A failure to capture is a warning, and never the call's failure. */
  async around<T>(given: Reach, run: () => Promise<T>): Promise<T> {
    const reach = narrowed(given, this.root, this.options.place, (path) => this.#excludes(path));
    this.#waiting++;
    await this.#inTurn(async () => {
      const watch = await this.#open(reach.by === "shell");
      const present = { paths: reach.paths.filter((path) => watch.mirror.seen.has(path)), trees: [] };
      await this.#look(watch, reach.by === "shell", present, async () => {
        if (reach.by === "shell" && !reach.isUnderstood) await this.#annex(watch);
        reach.doomed?.push(...watch.mirror.sealed.filter((folder) => reach.reinstalls?.test(basename(folder))));
        // What a call makes is looked at whole.
        reach.trees.push(...await watch.mirror.take(reach, reach.doomed));
        for (const text of await watch.caution.prepare(reach, this.options.input())) this.options.warn(text);
        this.#calls.add(reach);
      });
    });
    this.#waiting--;
    try {
      return await run();
    } finally {
      await this.#inTurn(async () => {
        const watch = this.#watch;
        if (!watch || !this.#calls.has(reach)) return;
        await this.#look(watch, false, undefined, () => {
          this.#calls.delete(reach);
          // Others write in such folders too.
          const outside = this.#calls.size > 0 ? [] : reach.trees.filter((tree) => !watch.mirror.topOf(tree));
          for (const tree of outside) if (statsAt(tree)?.isDirectory()) watch.mirror.forget(tree);
        });
      });
    }
  }

  /** Whether a path lies in the project, and git would not ignore it. */
  isSource(path: string, isFolder: boolean): boolean {
    return contains(this.root, path) && !this.#watch?.mirror.isIgnored(path, isFolder);
  }

  async close(): Promise<void> {
    // Cuts short a first look that no call is waiting for.
    if (this.#waiting === 0 && this.#calls.size === 0 && !this.#hadJobs) this.#watch?.mirror.stop();
    if (this.#isOpenEnded) await this.catchUp();
    this.#isClosed = true;
    await this.#queue;
    if (this.#watch) this.#reset();
  }

  /** Whether anything in the project may be changing on the agent's account. */
  get #isOpenEnded(): boolean {
    return this.#hadJobs || [...this.#calls].some(({ by }) => by === "shell");
  }

  get #named(): Named {
    const calls = [...this.#calls];
    return { paths: calls.flatMap(({ paths }) => paths), trees: calls.flatMap(({ trees }) => trees) };
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const guarded = async () => {
      try {
        if (!this.#isClosed) await work();
      } catch (error) {
        this.options.warn(`Cannot save a checkpoint, so rewind may miss changes: ${messageOf(error)}`);
        this.#reset();
      }
    };
    return this.#queue = this.#queue.then(guarded).catch(() => {});
  }

  /** Records what the running calls and jobs have changed. Whatever else differs is the user's doing. */
  async #look(watch: Watch, isEverywhere: boolean, more?: Named, then?: () => void | Promise<void>): Promise<void> {
    const { input, hasJobs } = this.options;
    const calls = [...this.#calls];
    const named = this.#named;
    const now = Date.now();
    const isOpenEnded = this.#isOpenEnded;
    const paths = [...named.paths, ...more?.paths ?? []];
    const differences = await watch.mirror.look({ ...named, paths }, isEverywhere || isOpenEnded);

    const toolPaths = new Set(calls.flatMap(({ by, paths }) => by === "tool" ? paths : []));
    const byTool = ({ path }: Difference) => toolPaths.has(path);
    const shells = calls.filter(({ by }) => by === "shell");
    const only = shells.length === 1 && !this.#hadJobs ? shells[0] : undefined;
    const originOf = (path: string) =>
      shells.length === 0 ? "anyone" : only?.isPlain && only.paths.includes(path) ? "agent" : undefined;
    await this.#record(watch, differences.filter(byTool), {
      by: "tool",
      input: input(),
      since: this.#lastLook.anywhere,
      originOf: () => "agent",
      isComplete: true,
    });
    if (isOpenEnded) {
      await this.#record(watch, differences.filter((each) => !byTool(each)), {
        by: "shell",
        input: input(),
        since: this.#lastLook.everywhere,
        originOf,
        isComplete: !!only?.isUnderstood,
      });
      const isUnconfined = this.#hadJobs || shells.some((call) => !call.isUnderstood && !call.wasConfined?.());
      if (!only?.isUnderstood) {
        this.#recordUnseen(watch, input(), [this.#lastLook.everywhere, Date.now()], isUnconfined);
      }
    }
    this.#lastLook = { anywhere: now, everywhere: isEverywhere || isOpenEnded ? now : this.#lastLook.everywhere };

    await then?.();
    this.#hadJobs = isOpenEnded && hasJobs();
    const isUnderway = this.#hadJobs || this.#calls.size > 0;
    if (!isUnderway) await watch.mirror.reseal();
    const underway = { input: input(), named: this.#named, isEverywhere: this.#isOpenEnded, since: now };
    watch.log.commit(isUnderway ? underway : undefined);
    watch.keeper.holds.sweep();
    clearInterval(this.#beat);
    if (isUnderway) (this.#beat = setInterval(() => this.#onBeat(watch), BEAT_MS)).unref();
  }

  async #annex({ mirror }: Watch): Promise<void> {
    const { place, addedFolders } = this.options;
    const folders = annexesOf(this.root, place, addedFolders?.() ?? [], mirror.takeNewLinks());
    await mirror.annex(folders.filter((folder) => !this.#excludes(folder)));
  }

  #onBeat({ log }: Watch): void {
    log.beat();
    // From the end of the last job on, changes are the user's again.
    if (this.#hadJobs && this.#calls.size === 0 && !this.options.hasJobs()) this.catchUp();
  }

  async #record({ keeper }: Watch, differences: Difference[], { by, input, ...telling }: Attribution): Promise<void> {
    if (differences.length === 0) return;
    const { backups, record } = this.options;
    const place = { ...this.options.place, cwd: this.root };
    const changes = this.#withoutInit(await eventsOf(differences, { place, keeper, backups }, telling));
    if (changes.length > 0) record({ input, by, changes, during: [telling.since, Date.now()] });
    backups.trim();
  }

  /** The project's first repository stays, with the commits made since. One that took another's place gives way to it. */
  #withoutInit(events: FileEvent[]): FileEvent[] {
    const repository = join(this.root, ".git");
    const isOfIt = (event: FileEvent) => pathsOf(event).includes(repository);
    const first = events.find(isOfIt);
    const isInit = first && !isMove(first) && first.before.kind === "absent"
      && !this.options.recorded().some(({ changes }) => changes.some(isOfIt));
    return isInit ? events.filter((event) => event !== first) : events;
  }

  /** Notes when something may have changed unseen, inside sealed folders or outside the project, for a rewind to look into. */
  #recordUnseen({ mirror: { sealed } }: Watch, input: string, during: Batch["during"], isUnconfined: boolean): void {
    if (sealed.length === 0 && !isUnconfined) return;
    this.options.record({ input, by: "shell", changes: [], during, sealed, ...isUnconfined && { isUnconfined } });
  }

  /** Records what happened during a call that an earlier process did not live to see the end of. */
  async #recover(): Promise<void> {
    const last = MirrorLog.read(join(this.options.folder, MIRROR_LOG));
    const by = last?.underway.isEverywhere ? "shell" : "tool";
    // A process may die after it has recorded a look, and before it has struck that look off.
    const isRecorded = (batch: Batch) => batch.by === by && batch.during?.[0] === last?.underway.since;
    if (last && !this.options.recorded().some(isRecorded)) {
      const { seen, underway: { input, named, isEverywhere, since }, livedUntil } = last;
      const watch = this.#watch = this.#newWatch(seen);
      const isLater = ({ state, birthtimeMs, ctimeMs }: Sighting) =>
        (state.kind === "folder" ? birthtimeMs : ctimeMs) > livedUntil + AFTERLIFE_MS;
      const differences = (await watch.mirror.look(named, isEverywhere)).filter(({ after }) =>
        !(after && isLater(after))
      );
      await this.#record(watch, differences, { by, input, since, originOf: () => "anyone", isComplete: false });
      if (isEverywhere) {
        this.#recordUnseen(watch, input, [since, Math.min(livedUntil + AFTERLIFE_MS, Date.now())], true);
      }
    }
    if (existsSync(this.options.folder)) this.#reset();
  }

  async #open(needsWhole: boolean): Promise<Watch> {
    // Superseded copies pile up, so a long session starts afresh now and then.
    const isIdle = this.#calls.size === 0 && !this.#hadJobs;
    if (isIdle && this.#watch && isMostlySuperseded(this.#watch)) this.#reset();
    const watch = this.#watch ??= this.#newWatch();
    if (needsWhole && !watch.isWhole) {
      // The first look at the whole would take a running tool's change for old.
      if (!isIdle) await this.#look(watch, false);
      watch.isWhole = true;
      const { root, options: { place } } = this;
      if (isWatchable(root, place)) {
        await watch.mirror.start(gitRoot(root) ? await GitIndex.read({ ...place, cwd: root }) : undefined);
      }
    }
    return watch;
  }

  #newWatch(seen?: Map<string, Sighting>): Watch {
    const { root, options: { folder, place, backups } } = this;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const keeper = new Keeper(new PendingCopies(join(folder, COPIES)), new Holds(join(folder, HELD)));
    const log = new MirrorLog(join(folder, MIRROR_LOG));
    // A mirror from an earlier process serves for one look, which must not overwrite the record of its last.
    const onChange = seen ? () => {} : log.note.bind(log);
    const skips = root === place.userHome ? (top: string) => isPrivateFolder(basename(top), place.platform) : undefined;
    const mirror = new Mirror({ root, keeper, skips, excludes: (path) => this.#excludes(path), onChange }, seen);
    const caution = new Caution({ root, place, mirror, keeper, backups, onChange });
    return { mirror, keeper, caution, log, isWhole: false };
  }

  #reset(): void {
    clearInterval(this.#beat);
    this.#calls.clear();
    this.#hadJobs = false;
    this.#watch?.mirror.close();
    this.#watch?.keeper.copies.close();
    this.#watch?.keeper.holds.close();
    this.#watch = undefined;
    rmSync(this.options.folder, { recursive: true, force: true });
  }

  #excludes(path: string): boolean {
    if (dirname(path) === this.options.place.userHome && isActivityLog(basename(path))) return true;
    return path.includes(`${sep}.git${sep}`) || this.#ours.some((folder) => contains(folder, path));
  }
}

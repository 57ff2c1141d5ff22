// What it would take to reverse some events, given what is on disk now. It goes back through them on a preview of the
// disk. The changes to one path are taken together, for as long as no move comes between them.
import { contains } from "../../../workspace/contains.ts";
import { type Change, isMove, isOfFile, type Move, pathsOf } from "./events.ts";
import { cameToNothing, type Deed, isCrossing } from "./history.ts";
import { isRespelling } from "./move.ts";
import { entryAt, type IsAt, Preview } from "./preview.ts";
import { PACKAGED } from "./sealing.ts";
import {
  ABSENT,
  type FileState,
  foldersAbove,
  identityOf,
  isModeChange,
  isSame,
  isSameContent,
  type State,
  statsAt,
  unreadFacts,
} from "./state.ts";

/** One thing to do, which is either done or not. `onDisk` is where the file that it replaces is now. */
export type Step = Deed & {
  onDisk?: string;
  /** Where a copy of that file is set aside first. A move would part it from its other names and its owner. */
  copyTo?: string;
};

export interface Plan {
  steps: Step[];
  /** The paths that cannot go back without losing somebody else's work. */
  drifted: Set<string>;
  /** The paths whose earlier content is not to be had. */
  missing: Set<string>;
}

export interface Planning {
  /** Whether to reverse what happened at these paths. */
  wants(paths: string[], inferred: boolean): boolean;
  /** Whether something that must stay lies inside a folder. */
  keepsWithin(folder: string): boolean;
  hasBackup(content: string): boolean;
  isAt: IsAt;
  /** Whether a call or a restore was changing files at a moment. */
  wasOurs(time: number): boolean;
  /** Whether a job has written a file since the last change to it was recorded. */
  isBusy(path: string): boolean;
  /** A new place for what cannot be proved to be the agent's. */
  asideFor(path: string): string;
}

/** How one path is to go back. */
interface Reversal {
  path: string;
  now: State;
  wanted: State;
  changes: Deed<Change>[];
  inferred: boolean;
}

const OWNER = 0o700;

export function planReversal(deeds: Deed[], planning: Planning): Plan {
  const planner = new Planner(planning);
  for (const deed of deeds.toReversed()) planner.reverse(deed);
  planner.settleAll();
  return planner.plan;
}

class Planner {
  readonly plan: Plan = { steps: [], drifted: new Set(), missing: new Set() };
  readonly #preview = new Preview();
  /** The changes that have been passed on the way back and not yet reversed, the earliest first. */
  readonly #passed = new Map<string, Deed<Change>[]>();

  constructor(private readonly planning: Planning) {}

  reverse(deed: Deed): void {
    if (isMove(deed)) {
      this.#settleAround([deed.from, deed.to], deed.state.kind === "folder");
      if (this.planning.wants(pathsOf(deed), deed.inferred)) this.#moveBack(deed);
      return;
    }
    // What came from outside is set aside as it was when it came.
    if (deed.origin === "outside" || deed.aside && deed.isWhole) this.#settleAround([deed.path], !!deed.isWhole);
    this.#passed.set(deed.path, [deed, ...this.#passed.get(deed.path) ?? []]);
    if (isCrossing(deed)) this.#settleAround([deed.path], !!deed.isWhole, deed.origin !== "outside" && !deed.aside);
  }

  settleAll(): void {
    this.#settle([...this.#passed.keys()]);
    // Moves that earlier rewinds took back in another order would only be made to and fro.
    if (this.#preview.isAsOnDisk(this.planning.isAt)) this.plan.steps = [];
  }

  #settleAround(ends: string[], isFolder: boolean, dropsContents = false): void {
    const mayHold = isFolder || ends.some((end) => this.#passed.has(end));
    const within = mayHold ? [...this.#passed.keys()].filter((path) => ends.some((end) => contains(end, path))) : [];
    if (dropsContents) {
      for (const path of within) if (!ends.includes(path)) this.#passed.delete(path);
    }
    const paths = new Set([...within, ...ends.flatMap((end) => [...foldersAbove(end)])]);
    this.#settle([...paths].filter((path) => this.#passed.has(path)));
  }

  #settle(paths: string[]): void {
    const reversals = paths.sort().flatMap((path) => this.#reversalOf(path) ?? []);
    // A folder's mode may shut us out of it, so it is opened first and closed last.
    for (const reversal of reversals) {
      if (reversal.now.kind === "folder" && isOpen(reversal.wanted)) this.#setMode(reversal);
    }
    const cleared = reversals.toReversed().filter((reversal) => this.#clear(reversal)).reverse();
    for (const reversal of cleared) this.#make(reversal);
    for (const reversal of cleared.reverse()) this.#setMode(reversal);
  }

  #reversalOf(path: string): Reversal | undefined {
    const changes = this.#passed.get(path)!;
    this.#passed.delete(path);
    const inferred = changes.some((change) => change.inferred);
    if (!this.planning.wants([path], inferred) || cameToNothing(changes)) return undefined;
    const [now, wanted] = [this.#preview.at(path).state, this.#firstStateIn(changes)];
    if (wanted.kind === "folder" && changes.some(({ isLost }) => isLost)) return void this.plan.missing.add(path);
    if (isSame(now, wanted)) return undefined;
    const reversal = { path, now, wanted, changes, inferred };
    if (!leadsBack(this.planning.isBusy(path) ? changes.at(-1)!.after : now, changes)) return this.#refuse(reversal);
    const isToBeHad = wanted.kind === "file"
      ? isModeChange(now, wanted) || this.planning.hasBackup(wanted.content)
      : !(wanted.kind === "folder" && changes[0]!.isWhole && changes[0]!.aside);
    if (isToBeHad || asideOf(reversal)) return reversal;
    this.plan.missing.add(path);
  }

  /** A change of mode alone backs up no unread file, so its bytes are to be had from the change that follows. */
  #firstStateIn(changes: Change[]): State {
    const first = changes[0]!.before;
    const next = changes.find(({ before, after }) => !isModeChange(before, after))?.before;
    return first.kind === "file" && next?.kind === "file" && unreadFacts(first.content) && isSameContent(first, next)
      ? { ...next, mode: first.mode }
      : first;
  }

  #refuse({ path, now, wanted, changes }: Reversal): undefined {
    if (changes.some(isOfFile) || isOfFile({ path, before: now, after: wanted })) this.plan.drifted.add(path);
  }

  /** Removes what cannot be changed in place, and says whether the way is free. */
  #clear(reversal: Reversal): boolean {
    const { path, now, wanted, changes, inferred } = reversal;
    if (now.kind === "absent" || (now.kind === "folder" && wanted.kind === "folder")) return true;
    if (isModeChange(now, wanted)) return true;
    const isWhole = now.kind === "folder" && changes.some((change) => change.isWhole);
    if (isWhole && this.planning.keepsWithin(path)) return false;
    if (now.kind === "folder" && !isWhole && !this.#preview.isEmpty(path)) {
      if (wanted.kind !== "absent") this.plan.drifted.add(path);
      return false;
    }
    const goesAside = isWhole || isUnproven(now, changes);
    const isInPlace = now.kind === "file" && wanted.kind === "file" && !changes.some((change) => change.isHardLinked);
    if (isInPlace && !goesAside && !asideOf(reversal)) return true;

    const origin = changes.some((change) => change.origin === "outside") ? "outside" : "anyone";
    const aside = goesAside && { aside: this.planning.asideFor(path), origin, ...isWhole && { isWhole } } as const;
    this.plan.steps.push({
      path,
      before: now,
      after: ABSENT,
      inferred,
      onDisk: this.#preview.at(path).onDisk,
      ...aside || this.#copyFor(reversal),
    });
    this.#preview.put(path, { state: ABSENT });
    return true;
  }

  #make(reversal: Reversal): void {
    const { path, wanted, inferred } = reversal;
    const { state: now, onDisk } = this.#preview.at(path);
    if (wanted.kind === "absent" || now.kind === "folder") return;
    if (this.#preview.isObstructed(path)) return this.#refuse(reversal);
    if (isModeChange(now, wanted)) {
      this.plan.steps.push({ path, before: now, after: wanted, inferred, onDisk });
      return this.#preview.put(path, { state: wanted, onDisk });
    }
    const { aside, origin, isWhole } = asideOf(reversal) ?? {};
    const after = wanted.kind === "folder" && !aside ? { ...wanted, mode: wanted.mode | OWNER } : wanted;
    const fetched = aside && { aside, origin, isWhole };
    this.plan.steps.push({
      path,
      before: now,
      after,
      inferred,
      onDisk,
      ...fetched,
      ...now.kind === "file" && this.#copyFor(reversal),
    });
    this.#preview.put(path, { state: after, onDisk: aside });
  }

  /** The user may have saved an edit to a file while the command that seemed to change it ran. */
  #copyFor({ path, now, wanted, changes }: Reversal): Pick<Step, "copyTo"> | undefined {
    if (now.kind !== "file" || isEmpty(now) || isSameContent(now, wanted) || PACKAGED.test(path)) return undefined;
    const isInDoubt = changes.some(({ inferred, origin, after }) => inferred && !origin && after.kind === "file");
    return isInDoubt ? { copyTo: this.planning.asideFor(path) } : undefined;
  }

  #setMode({ path, wanted, inferred }: Reversal): void {
    const entry = this.#preview.at(path);
    if (entry.state.kind !== "folder" || wanted.kind !== "folder" || isSame(entry.state, wanted)) return;
    this.plan.steps.push({ path, before: entry.state, after: wanted, inferred });
    entry.state = wanted;
  }

  /** A folder that was restored, or carried to another file system, is a new one that stands for the old. */
  #isTheFolder(path: string, identity: string | undefined): boolean {
    const stats = statsAt(path)!;
    return identityOf(stats) === identity || this.planning.wasOurs(Math.floor(stats.birthtimeMs));
  }

  #moveBack(move: Deed<Move>): void {
    const { from, to, state, identity } = move;
    const [entry, home] = [this.#preview.at(to), this.#preview.at(from)];
    const isFolder = state.kind === "folder";
    const isIt = isFolder
      ? entry.state.kind === "folder"
        && (!entry.onDisk || this.#isTheFolder(entry.onDisk, identity))
      : isSame(entry.state, state);
    const isBack = entry.state.kind === "absent" && isSame(home.state, state)
      && (!isFolder || (!!home.onDisk && this.#isTheFolder(home.onDisk, identity)));
    if (isBack) return;
    const isFree = home.state.kind === "absent"
      || (!!entry.onDisk && !!home.onDisk && isRespelling(entry.onDisk, home.onDisk));
    if (!isIt || !isFree || this.#preview.isObstructed(from)) return void this.plan.drifted.add(pathsOf(move)[1]!);
    this.plan.steps.push({ ...move, from: to, to: from, state: entry.state, ends: move.ends?.toReversed() });
    this.#preview.put(to, { state: ABSENT });
    this.#preview.put(from, entry);
  }
}

const isEmpty = ({ stamp, content }: FileState) => unreadFacts(stamp ?? content)?.size === 0;

const isOpen = (state: State) => state.kind === "folder" && (state.mode & OWNER) === OWNER;

/** Whether the changes alone account for the way from the first state to this one. A gap is somebody else's edit. */
function leadsBack(now: State, changes: Change[]): boolean {
  let state = now;
  for (const { before, after } of changes.toReversed()) {
    if (isSame(state, after)) state = before;
  }
  return isSame(state, changes[0]!.before);
}

/** Whether what is there may be somebody's only copy. A command may have fetched a new file from anywhere. */
function isUnproven(now: State, changes: Deed<Change>[]): boolean {
  if (changes.some(({ origin, after }) => after.kind !== "folder" && (origin === "outside" || origin === "anyone"))) {
    return now.kind !== "folder";
  }
  if (now.kind !== "file" || isEmpty(now)) return false;
  // An undo needs it, and it is too large for a backup.
  if (unreadFacts(now.content)) return true;
  return changes.some(({ inferred, origin, before, after }) =>
    inferred && !origin && before.kind !== "file" && after.kind === "file"
  );
}

/** The step that set the wanted thing aside, if it is still there as it was. */
function asideOf({ wanted, changes }: Reversal): Change | undefined {
  if (wanted.kind === "absent") return undefined;
  return changes.findLast(({ aside, after }) =>
    aside && after.kind === "absent" && isSame(entryAt(aside).state, wanted)
  );
}

// Reverses what a session did to files: works out the steps, refuses what would lose work, and takes them.
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RewindParams, RewindResult } from "../../protocol/runner.ts";
import { diffOf } from "../../tools/files/diff.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { contains } from "../../workspace/contains.ts";
import type { Place } from "../../workspace/place.ts";
import { workingRoot } from "../../workspace/project.ts";
import { asidePlaces } from "./aside-places.ts";
import { applySteps, recordProgress, restorePacer } from "./checkpoints/apply.ts";
import type { Backups } from "./checkpoints/backups.ts";
import { type FileEvent, filesIn, isMove, pathsOf } from "./checkpoints/events.ts";
import { deedsIn } from "./checkpoints/history.ts";
import type { Batch } from "./checkpoints/ledger.ts";
import { type Plan, planReversal, type Step } from "./checkpoints/plan.ts";
import { isText, raw } from "./checkpoints/raw-path.ts";
import { CLOCK_LAG_MS, foldersAbove, isAmong, type State, statsAt, unreadFacts } from "./checkpoints/state.ts";
import { changesAround, sealedChanges } from "./checkpoints/unwatched-changes.ts";
import { bothEnds } from "./reach-of.ts";
import { Refusal, type RefusalKind } from "./refusal.ts";
import { ownFolders, setAsideFolder } from "./storage.ts";
import type { Timeline } from "./timeline.ts";

export interface Restored {
  isNoop: boolean;
  code: NonNullable<RewindResult["code"]>;
}

export interface Choices extends Pick<RewindParams, "dry_run" | "skip_inferred" | "keep_files"> {
  /** For a dry run while jobs go on that the rewind will stop: a write after this moment is theirs, and no drift. */
  busySince?: number;
  /** Hears the steps, once nothing stands in their way. */
  onPlan?(steps: FileEvent[]): void;
}

export class Restorer {
  constructor(private readonly place: Place, private readonly timeline: Timeline, private readonly backups: Backups) {
    recordProgress(this.#stores);
  }

  rewind(inputId: string, choices: Choices): Promise<Restored> {
    return this.#reverse(this.timeline.since(inputId), "restore", choices);
  }

  /** Takes one file back. A folder that it was moved with goes back too. */
  restore(inputId: string, name: string | undefined, choices: Choices): Promise<Restored> {
    if (!name) throw new Refusal("not-found", "A restore needs a file_path");
    const batches = this.timeline.since(inputId);
    const paths = namesOver(batches.flatMap(({ changes }) => changes), this.#pathsOf(name));
    const isOurs = (event: FileEvent) => concerns(event, paths);
    if (!this.timeline.ledger.batches.some(({ changes }) => changes.some(isOurs))) {
      throw new Refusal("no-checkpoint", `This session has not changed "${name}"`);
    }
    return this.#reverse(
      batches.map((batch) => ({ ...batch, sealed: [], isUnconfined: false, changes: batch.changes.filter(isOurs) })),
      "restore",
      choices,
    );
  }

  /** Takes back the latest restore or rewind that still stands. */
  undo(choices: Choices): Promise<Restored> {
    const latest = this.timeline.ledger.restores.at(-1);
    if (!latest) throw new Refusal("no-checkpoint", "There is no restore or rewind to undo");
    return this.#reverse(latest, "undo", choices);
  }

  get #stores() {
    const { backups, timeline: { folder, ledger } } = this;
    return { backups, ledger, progress: join(folder, "restoring") };
  }

  #pathsOf(name: string): string[] {
    return isText(name) ? bothEnds(absolutePath(name, this.place), this.place.platform) : [name];
  }

  async #reverse(batches: Batch[], by: "restore" | "undo", choices: Choices): Promise<Restored> {
    const root = workingRoot(this.place);
    const kept = new Set(choices.keep_files?.flatMap((name) => this.#pathsOf(name)));
    const holders = new Set([...kept].flatMap((path) => [...foldersAbove(path)]));
    const isKept = (path: string) => isAmong(kept, path);
    const wants = (paths: string[], inferred: boolean) => !(inferred && choices.skip_inferred) && !paths.some(isKept);
    const plan = planReversal(deedsIn(batches), {
      wants,
      keepsWithin: (folder) => holders.has(folder),
      hasBackup: (content) => this.backups.has(content),
      isAt: (path, content) => this.backups.isAt(path, content),
      wasOurs: (time) =>
        this.timeline.ledger.batches.some(({ during }) =>
          during && time >= during[0] - CLOCK_LAG_MS && time <= during[1]
        ),
      isBusy: (path) => !!choices.busySince && (statsAt(path)?.ctimeMs ?? 0) >= choices.busySince,
      asideFor: asidePlaces(root, setAsideFolder(this.place)),
    });
    const { steps, missing } = plan;
    // What is named already, or set aside whole, needs no closer look.
    const settled = [...missing, ...steps.flatMap((step) => !isMove(step) && step.isWhole ? step.path : [])];
    const isOpen = (path: string) => wants([path], true) && !settled.some((folder) => contains(folder, path));
    const { paths, caches } = sealedChanges(batches, isOpen);
    for (const path of paths) if (wants([path], true)) missing.add(path);
    refuseUnsafe(plan);
    const around = changesAround(batches, root, this.place, ownFolders(this.place));
    const code = {
      ...this.#describe(steps),
      ...caches.length > 0 && { caches_left: caches },
      ...around.length > 0 && { changed_outside: around },
    };
    choices.onPlan?.(steps);
    const isNoop = steps.length === 0;
    // An undo that has nothing left to do is still recorded, so that the next one reaches the restore before.
    if (choices.dry_run || (isNoop && by !== "undo")) return { isNoop, code };
    if (code.files_set_aside) mkdirSync(setAsideFolder(this.place), { recursive: true, mode: 0o700 });
    const pace = restorePacer();
    for (const { onDisk, copyTo } of steps) {
      if (!onDisk || !copyTo) continue;
      await pace();
      mkdirSync(raw(dirname(copyTo)), { recursive: true });
      copyFileSync(raw(onDisk), raw(copyTo));
    }
    const changes = steps.map(({ inferred: _inferred, onDisk: _onDisk, copyTo: _copyTo, ...event }) => event);
    await applySteps({ input: this.timeline.latestInput, by, changes }, this.#stores);
    return { isNoop, code };
  }

  #describe(steps: Step[]): Restored["code"] {
    const changes = steps.flatMap((step) => isMove(step) ? [] : step);
    const firsts = new Map(changes.toReversed().map((change) => [change.path, change]));
    let [insertions, deletions] = [0, 0];
    for (const [path, { after, aside }] of new Map(changes.map((change) => [change.path, change]))) {
      const { before, onDisk } = firsts.get(path)!;
      const [now, then] = [this.#linesOf(before, onDisk), this.#linesOf(after, aside)];
      if (now === undefined || then === undefined || now === then) continue;
      const { added, removed } = diffOf(path, now, then);
      insertions += added;
      deletions += removed;
    }
    const inferred = filesIn(steps.filter((step) => step.inferred));
    const setAside = changes.flatMap(({ path, after, aside, copyTo }) => {
      const kept_at = after.kind === "absent" && aside || copyTo;
      return kept_at ? { path, kept_at } : [];
    });
    return {
      files_changed: filesIn(steps),
      ...inferred.length > 0 && { files_inferred: inferred },
      ...setAside.length > 0 && { files_set_aside: setAside },
      insertions,
      deletions,
    };
  }

  /** The text to count lines in, or undefined for a file that is binary or too large. */
  #linesOf(state: State, onDisk: string | undefined): string | undefined {
    if (state.kind !== "file") return "";
    if (unreadFacts(state.content)) return undefined;
    const bytes = onDisk ? readFileSync(raw(onDisk)) : this.backups.read(state.content);
    return bytes.includes(0) ? undefined : new TextDecoder().decode(bytes);
  }
}

function refuseUnsafe({ drifted, missing }: Plan): void {
  const refuse = (kind: RefusalKind, reason: string, faulty: Set<string>) => {
    if (faulty.size === 0) return;
    const files_refused = [...faulty].sort();
    const others = faulty.size > 1 ? ` and ${faulty.size - 1} more` : "";
    const remedy = "name such files in keep_files to restore the rest";
    throw new Refusal(kind, `Cannot restore "${files_refused[0]}"${others}: ${reason}; ${remedy}`, { files_refused });
  };
  // What is missing cannot be moved back either, which would look like somebody's edit.
  if ([...drifted].every((path) => missing.has(path))) drifted.clear();
  refuse("drift", "edits made outside the agent's calls would be lost", drifted);
  refuse("backup-missing", "the earlier content was too large to save, or is no longer kept", missing);
}

const concerns = (event: FileEvent, paths: string[]) =>
  isMove(event) ? pathsOf(event).some((end) => paths.some((path) => contains(end, path))) : paths.includes(event.path);

/** Every name that a file had in the course of some events, given its first or its last. */
function namesOver(events: FileEvent[], given: string[]): string[] {
  const moves = events.filter(isMove);
  const routes = [...moves.map(({ from, to }) => [from, to]), ...moves.map(({ from, to }) => [to, from]).reverse()];
  const names = new Set(given);
  for (const [from = "", to = ""] of routes) {
    for (const name of [...names]) if (contains(from, name)) names.add(to + name.slice(from.length));
  }
  return [...names];
}

// The file half of rewind: captures a session's calls, and reverses them on request.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import type { FileRestoreParams, RewindParams, RewindResult } from "../../protocol/runner.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { diffOf } from "../../tools/files/diff.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { realPath } from "../../workspace/real-path.ts";
import { applyChanges, backUp, reversed } from "./checkpoints/apply.ts";
import { Backups } from "./checkpoints/backups.ts";
import type { Batch } from "./checkpoints/ledger.ts";
import { type Plan, planReversal, type Step } from "./checkpoints/plan.ts";
import { Recorder } from "./checkpoints/recorder.ts";
import { isOfFile, type State } from "./checkpoints/state.ts";
import { bothEnds, reachOf } from "./reach-of.ts";
import { Refusal, type RefusalKind } from "./refusal.ts";
import type { Timeline } from "./timeline.ts";

const MAX_BACKUP_BYTES = 512 * 1024 * 1024;

interface Restored {
  isNoop: boolean;
  code: NonNullable<RewindResult["code"]>;
}

type Choices = Pick<RewindParams, "dry_run" | "skip_inferred" | "keep_files">;

export class FileHistory {
  readonly #backups: Backups;
  readonly #recorder: Recorder;
  #isWarm = false;

  constructor(private readonly agent: Agent, private readonly timeline: Timeline) {
    const { place, toolEnv } = agent;
    this.#backups = new Backups(join(timeline.folder, "backups"), MAX_BACKUP_BYTES);
    this.#recorder = new Recorder({
      place,
      ownFolders: [dirname(toolEnv.scratch), realPath(place.configHome, place.platform)],
      backups: this.#backups,
      record: (by, changes) => timeline.add(by, changes),
      warn: (text) => agent.transcript.warnOnce("checkpoints_limited", text),
    });
  }

  /** Called ahead of each model call, so that the slow first look at the project is taken while the model thinks. */
  prepare(): void {
    this.#recorder.meanwhile(() => {
      this.timeline.markInputs();
      if (!this.#isWarm) this.timeline.expireOthers();
      this.#isWarm = true;
    });
  }

  around<T>({ effects }: ReadyCall, run: () => Promise<T>): Promise<T> {
    const reach = reachOf(effects, this.agent.place.platform);
    return reach ? this.#recorder.around(reach, run) : run();
  }

  rewind(inputId: string, choices: Choices): Restored {
    return this.#reverse(this.timeline.since(inputId), "restore", choices);
  }

  restore(inputId: string, { file_path, dry_run }: FileRestoreParams): Restored {
    if (!file_path) throw new Refusal("not-found", "A restore needs a file_path");
    const batches = this.timeline.since(inputId);
    const paths = this.#pathsOf(file_path);
    if (!this.timeline.ledger.batches.some(({ changes }) => changes.some(({ path }) => paths.includes(path)))) {
      throw new Refusal("no-checkpoint", `This session has not changed "${file_path}"`);
    }
    return this.#reverse(batches, "restore", { dry_run }, paths);
  }

  /** Takes back the latest restore or rewind that still stands. */
  undo(choices: Choices): Restored {
    const latest = this.timeline.ledger.restores.at(-1);
    if (!latest) throw new Refusal("no-checkpoint", "There is no restore or rewind to undo");
    return this.#reverse([latest], "undo", choices);
  }

  close(): Promise<void> {
    return this.#recorder.close();
  }

  #pathsOf(name: string): string[] {
    const { place } = this.agent;
    return bothEnds(absolutePath(name, place), place.platform);
  }

  #reverse(batches: Batch[], by: "restore" | "undo", choices: Choices, only?: string[]): Restored {
    const kept = new Set(choices.keep_files?.flatMap((name) => this.#pathsOf(name)));
    const wants = (path: string, inferred: boolean) =>
      !kept.has(path) && !(inferred && choices.skip_inferred) && (only?.includes(path) ?? true);
    const plan = planReversal(batches, wants);
    this.#refuseUnsafe(plan);
    const code = this.#describe(plan.steps.filter(isOfFile));
    const isNoop = plan.steps.length === 0;
    // An undo that has nothing left to do is still recorded, so that the next one reaches the restore before.
    if (!choices.dry_run && (!isNoop || by === "undo")) this.#apply(plan.steps, by);
    return { isNoop, code };
  }

  #refuseUnsafe({ steps, drifted }: Plan): void {
    const refuse = (kind: RefusalKind, reason: string, faulty: Step[]) => {
      if (faulty.length === 0) return;
      const others = faulty.length > 1 ? ` and ${faulty.length - 1} more` : "";
      const detail = `Cannot restore "${
        faulty[0]!.path
      }"${others}: ${reason}; name such files in keep_files to restore the rest`;
      throw new Refusal(kind, detail, { files_refused: faulty.map(({ path }) => path) });
    };
    refuse("drift", "edits made outside the agent's calls would be lost", drifted);
    const lost = steps.filter(({ after }) => after.kind === "file" && !this.#backups.read(after.content));
    refuse("backup-missing", "the earlier content was too large to save, or is no longer kept", lost);
  }

  #describe(steps: Step[]): Restored["code"] {
    let [insertions, deletions] = [0, 0];
    for (const { path, before, after } of steps) {
      const now = linesOf(before, () => readFileSync(path));
      const then = linesOf(after, (content) => this.#backups.read(content)!);
      if (now === undefined || then === undefined || now === then) continue;
      const { added, removed } = diffOf(path, now, then);
      insertions += added;
      deletions += removed;
    }
    const inferred = steps.filter((step) => step.inferred).map(({ path }) => path);
    const files_changed = steps.map(({ path }) => path);
    return { files_changed, ...inferred.length > 0 && { files_inferred: inferred }, insertions, deletions };
  }

  #apply(steps: Step[], by: "restore" | "undo"): void {
    const changes = steps.map(({ path, before, after }) => ({ path, before, after }));
    backUp(changes, this.#backups);
    // A restore is recorded first and an undo last, so that after a crash in either, an undo finishes the way back.
    if (by === "restore") this.timeline.add(by, changes);
    try {
      applyChanges(steps, this.#backups);
    } catch (error) {
      if (by === "restore") this.timeline.add("undo", reversed(changes));
      throw error;
    }
    if (by === "undo") this.timeline.add(by, changes);
  }
}

/** The text to count lines in, or undefined for a file that is binary or too large. */
function linesOf(state: State, read: (content: string) => Uint8Array): string | undefined {
  if (state.kind !== "file") return "";
  const bytes = state.content.startsWith("unread-") ? undefined : read(state.content);
  return !bytes || bytes.includes(0) ? undefined : new TextDecoder().decode(bytes);
}

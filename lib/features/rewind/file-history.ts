// The file half of rewind: captures a session's calls, and reverses them on request.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Transcript } from "../../journal/transcript.ts";
import { attempt } from "../../protocol/errors.ts";
import type { Changes } from "../../protocol/rows.ts";
import { retentionMs } from "../../settings/retention.ts";
import type { ReadyCall } from "../../tools/call.ts";
import type { Place } from "../../workspace/place.ts";
import { Backups } from "./checkpoints/backups.ts";
import { Recorder } from "./checkpoints/recorder.ts";
import { reachOf } from "./reach-of.ts";
import { Restorer } from "./restorer.ts";
import { BACKUPS, capCheckpoints, expireCheckpoints, LAST_LOOK, MAX_SESSION_BYTES, ownFolders } from "./storage.ts";
import type { Timeline } from "./timeline.ts";

/** All sessions' checkpoints are weighed each time that this one's have grown by so much. */
const WEIGH_EVERY_BYTES = 1024 * 1024;

interface FileHistoryOptions {
  place: Place;
  transcript: Transcript;
  timeline: Timeline;
  retentionDays?: number;
  addedFolders?(): readonly string[];
  /** Whether work that the agent started is running outside any call. */
  hasJobs(): boolean;
}

export class FileHistory {
  readonly restorer: Restorer;
  readonly recorder: Recorder;
  readonly #backups: Backups;
  #weighedAt: number;

  constructor(private readonly options: FileHistoryOptions) {
    const { place, transcript, timeline, hasJobs, addedFolders } = options;
    const backups = this.#backups = new Backups(join(timeline.folder, BACKUPS), MAX_SESSION_BYTES);
    this.#weighedAt = backups.bytes;
    this.restorer = new Restorer(place, timeline, backups);
    this.recorder = new Recorder({
      place,
      folder: join(timeline.folder, LAST_LOOK),
      ownFolders: ownFolders(place),
      backups,
      hasJobs,
      addedFolders,
      input: () => timeline.latestInput,
      record: (batch) => timeline.ledger.add(batch),
      recorded: () => timeline.ledger.batches,
      warn: (text) => transcript.warnOnce("checkpoints_limited", text),
    });
  }

  around<T>(call: ReadyCall, run: () => Promise<T>): Promise<T> {
    return this.recorder.around(reachOf(call, this.options.place), run);
  }

  async changesSince(inputId: string): Promise<Changes | undefined> {
    const batches = this.options.timeline.since(inputId);
    if (batches.every(({ changes }) => changes.length === 0)) return undefined;
    const { turnChanges } = await import("./turn-changes.ts");
    return turnChanges(batches, this.#backups, (path, isFolder) => this.recorder.isSource(path, isFolder));
  }

  /** Keeps all sessions' checkpoints under their cap. */
  weigh(): void {
    if (this.#backups.bytes - this.#weighedAt < WEIGH_EVERY_BYTES) return;
    this.#weighedAt = this.#backups.bytes;
    attempt(() => capCheckpoints(this.options.place));
  }

  /** A session that is not saved leaves no checkpoints either. */
  async close(): Promise<void> {
    const { transcript: { journal: { file } }, timeline, retentionDays } = this.options;
    await this.recorder.close();
    if (!file) return rmSync(timeline.folder, { recursive: true, force: true });
    timeline.markInputs();
    attempt(() => expireCheckpoints(dirname(file), retentionMs(retentionDays)));
    this.weigh();
  }
}

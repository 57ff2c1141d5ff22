// What is kept of a crewmate beside its journal, so that it can be resumed, in a later process too.
import { join } from "node:path";
import { type Journal, memoryJournal, openJournal } from "../../journal/journal.ts";
import { namesIn, sidecarOf } from "../../journal/store.ts";
import type { Transcript } from "../../journal/transcript.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import type { Effort } from "../../protocol/modes.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

export interface CrewmateRecord {
  id: string;
  name: string;
  type: string;
  description: string;
  /** The call that launched it. */
  callId: string;
  /** Milliseconds since 1970. */
  createdAt: number;
  model: string;
  effort: Effort;
  /** The folder that it works in, or whose counterpart in its worktree it works in. */
  folder: string;
  /** `ref` is what the worktree is cut from. */
  worktree?: { ref?: string };
  answer?: { schema: JsonObject; isStrict: boolean };
}

/** A session's records and its crewmates' journals: in its sidecar, or in memory when it saves nothing. */
export class CrewRecords {
  readonly #folder: string | undefined;
  readonly #records = new Map<string, CrewmateRecord>();
  readonly #unsaved = new Map<string, Journal>();

  constructor({ journal: { file } }: Transcript, warn: (text: string) => void) {
    const folder = this.#folder = file && join(sidecarOf(file), "crew");
    if (!folder) return;
    for (const name of namesIn(folder).filter((each) => each.endsWith(".json"))) {
      try {
        const record: CrewmateRecord = JSON.parse(readText(join(folder, name)) ?? "");
        this.#records.set(record.id, record);
      } catch (error) {
        warn(`Skipped the crewmate "${join(folder, name)}": ${messageOf(error)}`);
      }
    }
  }

  /** Oldest first. */
  get all(): CrewmateRecord[] {
    return [...this.#records.values()].sort((a, b) => a.createdAt - b.createdAt);
  }

  /** The one with this id, else the latest with this name. */
  find(idOrName: string): CrewmateRecord | undefined {
    return this.#records.get(idOrName) ?? this.all.findLast(({ name }) => name === idOrName);
  }

  save(record: CrewmateRecord): void {
    if (this.#folder) {
      writeFileSafely(join(this.#folder, `${record.id}.json`), JSON.stringify(record), { mode: 0o600 });
    }
    this.#records.set(record.id, record);
  }

  openJournal(id: string): Journal {
    if (this.#folder) return openJournal(join(this.#folder, `${id}.jsonl`));
    const journal = this.#unsaved.get(id) ?? memoryJournal();
    this.#unsaved.set(id, journal);
    return journal;
  }
}

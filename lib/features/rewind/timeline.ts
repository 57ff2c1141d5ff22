import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "../../journal/store.ts";
import type { Transcript } from "../../journal/transcript.ts";
import { attempt } from "../../protocol/errors.ts";
import type { CheckpointFacts } from "../../protocol/facts.ts";
import { filesIn, isMove } from "./checkpoints/events.ts";
import { type Batch, Ledger } from "./checkpoints/ledger.ts";
import { isSame } from "./checkpoints/state.ts";
import { Refusal } from "./refusal.ts";
import { checkpointsOf, LEDGER } from "./storage.ts";

/** Which of a session's inputs each change to a file belongs to. */
export class Timeline {
  #ledger: Ledger | undefined;

  /** `earlierInputs` is how many were taken before capture began in this process. */
  constructor(
    private readonly transcript: Transcript,
    readonly folder: string,
    private readonly earlierInputs: number,
  ) {}

  get ledger(): Ledger {
    return this.#ledger ??= new Ledger(join(this.folder, LEDGER));
  }

  get latestInput(): string {
    return this.#inputs.at(-1) ?? "";
  }

  /** Notes for a later process which inputs ran with capture on, including those that changed nothing. */
  markInputs(): void {
    const unmarked = this.#captured.filter((id) => !this.ledger.inputs.has(id));
    for (const input of unmarked) this.ledger.add({ input, by: "tool", changes: [] });
  }

  /** All that happened to files from an input on. */
  since(inputId: string): Batch[] {
    if (!this.#captured.includes(inputId)) {
      throw new Refusal("no-checkpoint", `The message "${inputId}" has no checkpoint: capture was off, or it expired`);
    }
    const inputs = this.#inputs;
    const later = new Set(inputs.slice(inputs.indexOf(inputId)));
    return this.#withoutOthers(this.ledger.batches.filter(({ input }) => later.has(input)));
  }

  facts(): Omit<CheckpointFacts, "capture" | "source"> {
    const { batches, restores } = this.ledger;
    const filesOf = (some: Batch[]) => filesIn(some.flatMap(({ changes }) => changes));
    const undo = restores.length > 0 && { undo: { files: filesOf(restores.at(-1)!) } };
    return { restorable: this.#captured, files: filesOf(batches), ...undo };
  }

  /** What another session's tools or plain commands wrote while a command of ours ran is not ours to reverse. */
  #withoutOthers(batches: Batch[]): Batch[] {
    const { file } = this.transcript.journal;
    const start = batches.find(({ by, during }) => by === "shell" && during)?.during?.[0];
    if (!file || start === undefined) return batches;
    const ledgers = namesIn(dirname(file)).filter((name) => name.endsWith(".jsonl"))
      .map((name) => join(checkpointsOf(join(dirname(file), name)), LEDGER))
      .filter((path) => dirname(path) !== this.folder && (attempt(() => statSync(path).mtimeMs) ?? 0) >= start);
    // A fork's ledger starts as a copy of its source's.
    const own = new Set(this.ledger.batches.map(({ during }) => during?.join()));
    const theirs = ledgers.flatMap((path) => new Ledger(path).batches)
      .filter(({ during }) => during && !own.has(during.join()))
      .flatMap(({ changes, during }) =>
        changes.flatMap((change) => !isMove(change) && change.origin === "agent" ? { ...change, during: during! } : [])
      );
    return batches.map((batch) => {
      const { by, during } = batch;
      const meanwhile = by === "shell" && during
        ? theirs.filter((each) => each.during[0] <= during[1] && each.during[1] >= during[0])
        : [];
      const changes = batch.changes.filter((ours) =>
        isMove(ours) || ours.origin === "agent"
        || !meanwhile.some(({ path, after }) => path === ours.path && isSame(after, ours.after))
      );
      return { ...batch, changes };
    });
  }

  get #inputs(): string[] {
    return [...this.transcript.history.inputIds];
  }

  get #captured(): string[] {
    return this.#inputs.filter((id, index) => index >= this.earlierInputs || this.ledger.inputs.has(id));
  }
}

import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { sidecarOf } from "../../journal/store.ts";
import type { CheckpointFacts } from "../../protocol/facts.ts";
import { retentionMs } from "../../settings/retention.ts";
import { type Batch, Ledger } from "./checkpoints/ledger.ts";
import { isOfFile } from "./checkpoints/state.ts";
import { Refusal } from "./refusal.ts";

const FOLDER = "checkpoints";
const LEDGER = "ledger.jsonl";

/** Where a session's checkpoints are kept, and which of its inputs each change to a file belongs to. */
export class Timeline {
  readonly folder: string;
  /** How many inputs were taken before capture began in this process. */
  readonly #earlierInputs: number;
  #ledger: Ledger | undefined;

  constructor(private readonly agent: Agent) {
    const { toolEnv, transcript: { journal, history } } = agent;
    this.#earlierInputs = history.inputIds.size;
    // Beside the scratch folder and not in it, where the agent could rewrite its own history without asking.
    this.folder = journal.file
      ? join(sidecarOf(journal.file), FOLDER)
      : join(dirname(toolEnv.scratch), crypto.randomUUID());
  }

  get ledger(): Ledger {
    return this.#ledger ??= new Ledger(join(this.folder, LEDGER));
  }

  add(by: Batch["by"], changes: Batch["changes"]): void {
    this.ledger.add({ input: this.#inputs.at(-1) ?? "", by, changes });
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
    return this.ledger.batches.filter(({ input }) => later.has(input));
  }

  facts(): Omit<CheckpointFacts, "capture" | "source"> {
    const { batches, restores } = this.ledger;
    const undo = restores.length > 0 && { undo: { files: filesIn(restores.slice(-1)) } };
    return { restorable: this.#captured, files: filesIn(batches), ...undo };
  }

  /** Deletes the checkpoints of the project's other sessions that have lain unused for too long. */
  expireOthers(): void {
    const { transcript: { journal }, settings } = this.agent;
    if (!journal.file) return;
    const store = dirname(journal.file);
    const oldest = Date.now() - retentionMs(settings.values.records?.retentionDays);
    for (const entry of readdirSync(store, { withFileTypes: true }).filter((each) => each.isDirectory())) {
      const folder = join(store, entry.name, FOLDER);
      const ledger = join(folder, LEDGER);
      const isExpired = folder !== this.folder && existsSync(ledger) && statSync(ledger).mtimeMs < oldest;
      if (isExpired) rmSync(folder, { recursive: true, force: true });
    }
  }

  /** A session that is not saved leaves no checkpoints either. */
  close(): void {
    if (this.agent.transcript.journal.file) this.markInputs();
    else rmSync(this.folder, { recursive: true, force: true });
  }

  get #inputs(): string[] {
    return [...this.agent.transcript.history.inputIds];
  }

  get #captured(): string[] {
    return this.#inputs.filter((id, index) => index >= this.#earlierInputs || this.ledger.inputs.has(id));
  }
}

function filesIn(batches: Batch[]): string[] {
  return [...new Set(batches.flatMap(({ changes }) => changes.filter(isOfFile).map(({ path }) => path)))].sort();
}

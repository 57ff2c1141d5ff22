// The list of all that a session did to files, appended to one file so that it outlives a crash.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { readText } from "../../../workspace/read-text.ts";
import { EventSchema } from "./events.ts";

const batch = v.object({
  /** The latest input at the time. */
  input: v.string(),
  /** A `tool` names the files that it changes. `shell` stands for all else, whose changes were only seen to happen. */
  by: v.picklist(["tool", "shell", "restore", "undo"]),
  changes: v.array(EventSchema),
  /** The first and last moment at which they can have happened. */
  during: v.optional(v.tuple([v.number(), v.number()])),
  /** The folders that were watched only as a whole then, so that a change deep inside is not among the changes. */
  sealed: v.optional(v.array(v.string())),
  /** Whether code that nobody had read was free to write outside the project then. */
  isUnconfined: v.optional(v.boolean()),
  /** Names a restore or an undo. */
  id: v.optional(v.string()),
  /** Whether a restore or an undo was cut short, so that the next one goes on with it. */
  isPartial: v.optional(v.boolean()),
});

/** Events that happened together, in order. An empty batch only says that capture was on for its input. */
export type Batch = v.InferOutput<typeof batch>;

const line = v.pipe(v.string(), v.parseJson(), batch);

export class Ledger {
  readonly batches: Batch[] = [];
  /** The inputs that ran with capture on. */
  readonly inputs = new Set<string>();
  /** The restores that have not been undone, the latest last. One that was cut short has several parts. */
  readonly restores: Batch[][] = [];

  constructor(private readonly file: string) {
    for (const text of readText(file)?.split("\n") ?? []) {
      const parsed = v.safeParse(line, text);
      if (parsed.success) this.#apply(parsed.output);
    }
  }

  add(batch: Batch): void {
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    // The line feed comes first, so that a torn line swallows nothing.
    appendFileSync(this.file, `\n${JSON.stringify(batch)}`, { mode: 0o600 });
    this.#apply(batch);
  }

  #apply(batch: Batch): void {
    const previous = this.batches.at(-1);
    this.batches.push(batch);
    if (batch.by === "tool" || batch.by === "shell") return void this.inputs.add(batch.input);
    const goesOn = batch.by === "undo" ? batch.isPartial : previous?.by === "restore" && previous.isPartial;
    if (goesOn) this.restores.at(-1)?.push(batch);
    else if (batch.by === "restore") this.restores.push([batch]);
    else this.restores.pop();
  }
}

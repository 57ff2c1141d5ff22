// The list of all that a session did to files, appended to one file so that it outlives a crash.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { readText } from "../../../workspace/read-text.ts";
import type { Change } from "./state.ts";

/** Changes that happened together. An empty batch only says that capture was on for its input. */
export interface Batch {
  /** The latest input at the time. */
  input: string;
  by: "tool" | "shell" | "restore" | "undo";
  changes: Change[];
}

const state = v.variant("kind", [
  v.object({ kind: v.literal("absent") }),
  v.object({ kind: v.literal("file"), content: v.string(), mode: v.number() }),
  v.object({ kind: v.literal("link"), target: v.string() }),
  v.object({ kind: v.literal("folder"), mode: v.number() }),
]);

const line = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    input: v.string(),
    by: v.picklist(["tool", "shell", "restore", "undo"]),
    changes: v.array(
      v.object({ path: v.string(), before: state, after: state, isHardLinked: v.optional(v.boolean()) }),
    ),
  }),
);

export class Ledger {
  readonly batches: Batch[] = [];
  /** The inputs that ran with capture on. */
  readonly inputs = new Set<string>();
  /** The restores that have not been undone, the latest last. */
  readonly restores: Batch[] = [];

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
    this.batches.push(batch);
    if (batch.by === "restore") this.restores.push(batch);
    else if (batch.by === "undo") this.restores.pop();
    else this.inputs.add(batch.input);
  }
}

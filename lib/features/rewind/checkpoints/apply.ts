// Takes a restore's steps, all of them or none. Its progress is written down, so that after a kill the ledger can be
// told exactly how far it got, and the next try does the rest.
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, MercuryError, messageOf } from "../../../protocol/errors.ts";
import { pacer } from "../../../protocol/waiting.ts";
import { readText } from "../../../workspace/read-text.ts";
import { currentTenant } from "../../../workspace/tenant.ts";
import type { Backups } from "./backups.ts";
import { type FileEvent, inverseOf } from "./events.ts";
import type { Batch, Ledger } from "./ledger.ts";
import { takeStep, wasTaken } from "./take-step.ts";

/** The file opens with the batch. Each later line is one of these. */
const [TAKEN, TURNED_BACK, TAKEN_BACK] = ["+", "<", "-"];

interface Stores {
  /** The file that holds the progress. */
  progress: string;
  ledger: Ledger;
  backups: Backups;
}

/** Lets other sessions run. One that was evicted meanwhile stops for good, as a killed one would. */
export function restorePacer(): () => Promise<void> {
  const pace = pacer();
  return async () => {
    await pace();
    if (currentTenant()?.hasEnded) await new Promise(() => {});
  };
}

export async function applySteps(given: Omit<Batch, "id">, stores: Stores): Promise<void> {
  const { progress, backups } = stores;
  const batch = { ...given, during: [Date.now(), Date.now()], id: crypto.randomUUID().slice(0, 8) };
  const note = (line: string) => appendFileSync(progress, `${line}\n`);
  mkdirSync(dirname(progress), { recursive: true, mode: 0o700 });
  writeFileSync(progress, `${JSON.stringify(batch)}\n`, { mode: 0o600 });
  const pace = restorePacer();
  async function take(step: FileEvent): Promise<void> {
    await pace();
    takeStep(step, backups, batch.id);
  }
  const taken: FileEvent[] = [];
  try {
    for (const step of batch.changes) {
      await take(step);
      taken.push(step);
      note(TAKEN);
    }
  } catch (cause) {
    let outcome = "no file was changed";
    try {
      note(TURNED_BACK);
      for (const step of taken.reverse()) {
        await take(inverseOf(step));
        note(TAKEN_BACK);
      }
    } catch (error) {
      outcome = `the files that were restored by then could not all be changed back: ${messageOf(error)}`;
    }
    throw new MercuryError(`${messageOf(cause)}; ${outcome}`, "command", { cause });
  } finally {
    recordProgress(stores);
  }
}

/** Enters in the ledger as much as was done of the last restore or undo, if that has not been entered yet. */
export function recordProgress({ progress, ledger }: Omit<Stores, "backups">): void {
  const [head, ...lines] = readText(progress)?.split("\n").slice(0, -1) ?? [];
  const batch: (Batch & { id: string }) | undefined = head === undefined ? undefined : attempt(() => JSON.parse(head));
  if (batch && !ledger.batches.some(({ id }) => id === batch.id)) {
    const { changes: steps, id } = batch;
    let count = lines.filter((line) => line === TAKEN).length - lines.filter((line) => line === TAKEN_BACK).length;
    const [next, last] = [steps[count], steps[count - 1]];
    if (!lines.includes(TURNED_BACK)) count += Number(!!next && wasTaken(next, id));
    else count -= Number(!!last && wasTaken(inverseOf(last), id));
    const changes = steps.slice(0, count);
    const during: Batch["during"] = [batch.during![0], Date.now()];
    const isPartial = changes.length < steps.length;
    if (changes.length > 0 || !isPartial) ledger.add({ ...batch, changes, during, ...isPartial && { isPartial } });
  }
  rmSync(progress, { force: true });
}

import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isCopied } from "../../journal/fork.ts";
import { lockOf } from "../../journal/journal.ts";
import { readLines } from "../../journal/read-records.ts";
import { parseRecord } from "../../journal/records.ts";
import { namesIn, type SavedSession } from "../../journal/store.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { lockHolder, tryLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";

const inUse = (id: string, pid: number) =>
  new MercuryError(`Cannot delete "${id}": it is live in process ${pid}; end that session first`);

/** Throws when a process holds the session, so that nobody is asked to confirm what would be refused. */
export function refuseLive({ id, file }: SavedSession): void {
  const holder = lockHolder(lockOf(file));
  if (holder !== undefined) throw inUse(id, holder);
}

/** The long tool outputs that the session saved in its project's store. */
function outputsOf(file: string): string[] {
  const outputs: string[] = [];
  for (const line of readLines(file)) {
    const record = line.includes("\"output_file\"") ? parseRecord(line.toString()) : undefined;
    const output = record?.type === "result" && !isCopied(record) && record.details?.output_file;
    if (typeof output === "string" && dirname(output) === join(dirname(file), "output")) outputs.push(output);
  }
  return outputs;
}

/** Deletes a session that is not live, and all that is saved beside it. */
export function deleteSession({ configHome }: Place, { id, file }: SavedSession): void {
  const lock = tryLock(lockOf(file));
  if ("heldBy" in lock) throw inUse(id, lock.heldBy);
  try {
    const store = dirname(file);
    const sidecars = namesIn(store).filter((name) => name.startsWith(id)).map((name) => join(store, name))
      .filter((path) => path !== file && !path.startsWith(lockOf(file)));
    sidecars.push(join(configHome, "debug", `${id}.log`));
    // The journal goes last, so that a deletion which fails can be tried again.
    for (const path of [...outputsOf(file), ...sidecars, file]) rmSync(path, { recursive: true, force: true });
  } catch (cause) {
    throw new MercuryError(`Cannot delete "${id}": ${messageOf(cause)}`, "command", { cause });
  } finally {
    lock.release();
  }
}

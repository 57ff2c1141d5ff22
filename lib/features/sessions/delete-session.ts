import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isCopied } from "../../journal/fork.ts";
import { lockOf } from "../../journal/journal.ts";
import { readLines, readRecords } from "../../journal/read-records.ts";
import { parseRecord } from "../../journal/records.ts";
import { namesIn, type SavedSession } from "../../journal/store.ts";
import { attempt, MercuryError, messageOf } from "../../protocol/errors.ts";
import { textOf } from "../../protocol/messages.ts";
import { lockHolder, tryLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { privateTemp } from "../../workspace/project.ts";
import { forgetPrompts } from "./editor-history.ts";

const inUse = (id: string, pid: number, action = "delete") =>
  new MercuryError(`Cannot ${action} "${id}": it is live in process ${pid}; end that session first`);

/** Throws when a process holds the session, so that nobody is asked to confirm what would be refused. */
export function refuseLive({ id, file }: SavedSession, action?: string): void {
  const holder = lockHolder(lockOf(file));
  if (holder !== undefined) throw inUse(id, holder, action);
}

function promptsOf(file: string): string[] {
  const prompts: string[] = [];
  for (const record of readRecords(file)) if (record.type === "input") prompts.push(textOf(record.content));
  return prompts;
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
export function deleteSession(place: Place, { id, file }: SavedSession, { keepsPrompts = false } = {}): void {
  const lock = tryLock(lockOf(file));
  if ("heldBy" in lock) throw inUse(id, lock.heldBy);
  try {
    const store = dirname(file);
    const sidecars = namesIn(store).filter((name) => name.startsWith(id)).map((name) => join(store, name))
      .filter((path) => path !== file && !path.startsWith(lockOf(file)));
    sidecars.push(join(place.configHome, "debug", `${id}.log`), join(privateTemp(place), basename(store), id));
    if (!keepsPrompts) forgetPrompts(store, attempt(() => promptsOf(file)) ?? []);
    // The journal goes last, so that a deletion which fails can be tried again.
    for (const path of [...outputsOf(file), ...sidecars, file]) rmSync(path, { recursive: true, force: true });
  } catch (cause) {
    throw new MercuryError(`Cannot delete "${id}": ${messageOf(cause)}`, "command", { cause });
  } finally {
    lock.release();
  }
}

// What Mercury keeps for a project is filed under the project's path. This refiles it after a rename.
import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { labelFile, readLabel } from "../../journal/label.ts";
import { readRecords } from "../../journal/read-records.ts";
import { allStores, namesIn, type SavedSession, savedSessions } from "../../journal/store.ts";
import { attempt, MercuryError } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { projectRoot, projectStore } from "../../workspace/project.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { checkpointsOf, LEDGER } from "../rewind/storage.ts";
import { refuseLive } from "./delete-session.ts";

/** The folders that a session has run in, and those above them. One of them names its store. */
function* foldersOf({ file }: SavedSession): Generator<string> {
  const [header] = readRecords(file);
  if (header?.type === "journal" && header.project) yield header.project;
  for (let folder = readLabel(file).cwd; folder && folder !== dirname(folder); folder = dirname(folder)) yield folder;
}

/** The projects that have sessions and whose folders are gone, the latest used first. */
export function lostProjects(place: Place): string[] {
  const latest = allStores(place).flatMap((store) => savedSessions(store).slice(0, 1));
  return latest.sort((a, b) => b.writtenAt - a.writtenAt).flatMap((session) => {
    const root = attempt(() => [...foldersOf(session)])?.find((each) =>
      projectStore(place, each) === dirname(session.file)
    );
    return root && !fs.existsSync(root) ? [root] : [];
  });
}

/** Gives this project the sessions, memory and all else of the one that was at `oldRoot`. Overwrites nothing. */
export function adoptProject(place: Place, oldRoot: string): { sessions: number; left: string[] } {
  const [from, to, root] = [projectStore(place, oldRoot), projectStore(place), projectRoot(place)];
  const refuse = (why: string) => new MercuryError(`Cannot adopt "${oldRoot}": ${why}`);
  if (from === to) throw refuse("it is this project; give the path that the project had before");
  if (!fs.existsSync(from)) {
    throw refuse("nothing is saved for it; mercury sessions adopt lists the folders that are gone");
  }
  const sessions = savedSessions(from);
  for (const session of sessions) refuseLive(session, "adopt");

  const rebased = (path: string, old: string, now: string) =>
    path === old || path.startsWith(old + sep) ? now + path.slice(old.length) : undefined;
  const moved = (path: string) => rebased(path, from, to) ?? rebased(path, oldRoot, root) ?? path;
  for (const { file } of sessions) {
    const label = readLabel(file);
    writeFileSafely(labelFile(file), JSON.stringify({ ...label, cwd: moved(label.cwd ?? oldRoot) }), { mode: 0o600 });
    repointLedger(join(checkpointsOf(file), LEDGER), moved);
  }
  const left: string[] = [];
  merge(from, to, left);
  return { sessions: sessions.length, left };
}

function repointLedger(ledger: string, moved: (path: string) => string): void {
  const repoint = (key: string, value: unknown) => typeof value === "string" && key !== "target" ? moved(value) : value;
  const lines = readText(ledger)?.split("\n").map((line) =>
    attempt(() => JSON.stringify(JSON.parse(line, repoint))) ?? line
  );
  if (lines) writeFileSafely(ledger, lines.join("\n"));
}

/** Logs and pages of memory are lists, so two of one name are joined. Any other file that both have is `left`. */
function merge(from: string, to: string, left: string[]): void {
  if (!fs.existsSync(to)) return fs.renameSync(from, to);
  if (fs.statSync(from).isDirectory()) {
    for (const name of namesIn(from)) merge(join(from, name), join(to, name), left);
    return void attempt(() => fs.rmdirSync(from));
  }
  if (!/\.(md|jsonl)$/.test(from)) return void left.push(from);
  writeFileSafely(to, `${readText(to)!.trimEnd()}\n${readText(from)}`);
  fs.unlinkSync(from);
}

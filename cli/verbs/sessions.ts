import {
  fullSize,
  type ListedSession,
  type ListScope,
  listSessions,
} from "../../lib/features/sessions/list-sessions.ts";
import { opening, readLabel } from "../../lib/journal/label.ts";
import { readRecords } from "../../lib/journal/read-records.ts";
import { findSession, noSuchSession, sessionWithId } from "../../lib/journal/store.ts";
import { MercuryError } from "../../lib/protocol/errors.ts";
import { counted, sizeInWords } from "../../lib/protocol/words.ts";
import { absolutePath } from "../../lib/workspace/absolute-path.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { realPath } from "../../lib/workspace/real-path.ts";
import type { Launch, Verb } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";
import { print, printJson, stdout, warn } from "../output.ts";

const NAME_LENGTH = 60;

interface ListFlags extends ListScope {
  json?: true;
}

const withListFlags = (verb: Verb) =>
  verb
    .option("--all", "read every project")
    .option("--limit <n>", "show at most this many", wholeNumber)
    .option("--json", "print JSON");

export default function sessions(verb: Verb, { place }: Launch): void {
  withListFlags(verb.command("list", { isDefault: true }).description("list saved sessions, newest first"))
    .showHelpAfterError("See mercury sessions --help for the other commands")
    .action((flags) => list(place, flags));
  withListFlags(verb.command("search").description("find the sessions whose text holds every word"))
    .argument("<words...>")
    .action((words, flags) => search(place, words.join(" "), flags));
  verb.command("export").description("print a session as Markdown")
    .argument("<id-or-title>")
    .action((given) => exportSession(place, given));
  verb.command("rewind").description("take back the files that a session's last turn changed")
    .argument("[id-or-title]", "the default is this project's latest session")
    .option("--dry-run", "say what would change, and change nothing")
    .option("--partial", "leave the files that cannot go back, and rewind the rest")
    .option("--turns <n>", "take back this many turns (default: 1)", wholeNumber)
    .option("--undo", "take back the last rewind")
    .option("--json", "print JSON")
    .action(async (given, flags) => (await import("./sessions-rewind.ts")).rewindSession(place, given, flags));
  verb.command("adopt").description("take over the sessions and memory of a project whose folder was renamed")
    .argument("[old-folder]", "without it, list the folders that are gone")
    .action((given) => adopt(place, given));
  verb.command("delete").description("delete a session for good")
    .argument("<id>")
    .option("-y, --yes", "do not ask")
    .action((id, { yes }) => remove(place, id, yes));
}

function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function lineOf(
  { id, writtenAt, bytes, live, title, prompt = "", cwd = "" }: ListedSession,
  { all }: ListScope,
): string {
  const columns = [id, localTime(writtenAt), sizeInWords(bytes).padStart(8), live ? "live" : "    "];
  return [...columns, opening(title ?? prompt, NAME_LENGTH), ...(all ? [`(${cwd.replaceAll("\n", " ")})`] : [])].join(
    "  ",
  );
}

function jsonOf<Session extends ListedSession>(session: Session) {
  const { writtenAt, title = null, prompt = null, cwd = null } = session;
  return { ...session, writtenAt: new Date(writtenAt).toISOString(), title, prompt, cwd };
}

function list(place: Place, flags: ListFlags): void {
  const listed = listSessions(place, { ...flags, warn }, { fullSizes: true });
  if (flags.json) printJson(listed.map(jsonOf));
  else if (listed.length > 0) print(listed.map((session) => lineOf(session, flags)).join("\n"));
  else if (flags.all) warn("No session is saved");
  else {
    warn(
      "No session is saved for this project; --all reads every project, and sessions adopt follows a renamed folder",
    );
  }
}

async function search(place: Place, query: string, flags: ListFlags): Promise<void> {
  const { searchSessions } = await import("../../lib/features/sessions/search-sessions.ts");
  const found = searchSessions(place, query, { ...flags, warn });
  if (flags.json) return printJson([...found].map(jsonOf));
  let count = 0;
  for (const session of found) {
    count++;
    print(`${lineOf(session, flags)}\n    ${session.snippet}`);
    await stdout.drained();
    if (stdout.closed.aborted) return;
  }
  if (count === 0) warn(`No session holds "${query}"${flags.all ? "" : "; --all reads every project"}`);
}

async function exportSession(place: Place, given: string): Promise<void> {
  const { replay } = await import("../../lib/journal/rows-of.ts");
  const { toMarkdown } = await import("../../lib/journal/to-markdown.ts");
  const { id, file } = findSession(place, given, "export");
  let skipped = 0;
  stdout.write(toMarkdown(readLabel(file).title ?? `Session ${id}`, replay(readRecords(file, () => skipped++), id)));
  if (skipped > 0) warn(`Skipped ${skipped} damaged line(s) in "${file}"`);
}

async function adopt(place: Place, given: string | undefined): Promise<void> {
  const { adoptProject, lostProjects } = await import("../../lib/features/sessions/adopt-project.ts");
  if (given === undefined) {
    const lost = lostProjects(place);
    if (lost.length > 0) print(lost.join("\n"));
    return warn(
      lost.length > 0 ? "These folders are gone; name the one that this project was" : "No project's folder is gone",
    );
  }
  const { sessions, left } = adoptProject(place, realPath(absolutePath(given, place), place.platform));
  print(`Adopted ${counted(sessions, "session")}, with the project's memory`);
  for (const file of left) warn(`Left "${file}": this project has a file of that name`);
}

async function remove(place: Place, id: string, yes = false): Promise<void> {
  const { deleteSession, refuseLive } = await import("../../lib/features/sessions/delete-session.ts");
  const session = sessionWithId(place, id);
  if (!session) throw noSuchSession("delete", id);
  refuseLive(session);
  if (!yes) {
    const { confirm } = await import("../prompt.ts");
    const { title, prompt = "" } = readLabel(session.file);
    const question = `Delete "${opening(title ?? prompt, NAME_LENGTH)}" (${sizeInWords(fullSize(session))}) for good?`;
    if (!await confirm(question)) throw new MercuryError(`Kept ${id}`);
  }
  deleteSession(place, session);
  print(`Deleted ${session.id}`);
}

// The conversations that other agents have saved, and what a list shows of each.
import { type Label, opening, PROMPT_LENGTH } from "../../../journal/label.ts";
import { readLines, readTail } from "../../../journal/read-records.ts";
import type { SavedSession } from "../../../journal/store.ts";
import { attempt } from "../../../protocol/errors.ts";
import { type JsonObject, textOf } from "../../../protocol/messages.ts";
import { type AgentName, usersFiles } from "../../../settings/other-agents.ts";
import { statsOf } from "../../../workspace/path-kind.ts";
import type { Place } from "../../../workspace/place.ts";
import { projectRoot, workingRoot } from "../../../workspace/project.ts";
import { realPath } from "../../../workspace/real-path.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { type Conversation, type Format, recordsIn } from "./conversation.ts";

const FORMATS: Partial<Record<AgentName, Format>> = { claude, codex };
/** A transcript opens with a few records of settings, and rarely with many. */
const HEAD_LINES = [1, 12, 200];
const TITLE_BYTES = 32 * 1024;

export interface OtherSession extends SavedSession {
  agent: AgentName;
}

function sessionsOf(place: Place, roots?: string[]): OtherSession[] {
  return usersFiles(place, "conversations").flatMap(({ agent, path }) =>
    (attempt(() => FORMATS[agent]?.transcripts(path, roots)) ?? []).flatMap(({ id, file }) => {
      const stats = statsOf(file);
      return stats?.isFile() ? { agent, id, file, writtenAt: stats.mtimeMs, bytes: stats.size } : [];
    })
  );
}

export const otherSessionWithId = (place: Place, id: string) =>
  sessionsOf(place).find((session) => session.id === id.toLowerCase());

function* firstLines(file: string, count: number) {
  for (const line of readLines(file)) {
    yield line;
    if (--count === 0) return;
  }
}

/** A transcript's records, with those of the one that it was forked from after its first. */
function* recordsOf({ agent, file }: OtherSession, place: Place, seen: string[] = []): Generator<JsonObject> {
  let isFirst = true;
  for (const record of recordsIn(readLines(file))) {
    yield record;
    const base = isFirst && FORMATS[agent]!.baseOf?.(record);
    isFirst = false;
    if (!base) continue;
    const earlier = seen.includes(base.id) ? undefined : otherSessionWithId(place, base.id);
    if (!earlier) yield { type: "the conversation that it was forked from, which is gone" };
    else for (const each of recordsOf(earlier, place, [...seen, base.id])) if (base.holds(each)) yield each;
  }
}

export const readConversation = (session: OtherSession, place: Place): Conversation =>
  FORMATS[session.agent]!.read(recordsOf(session, place));

const startOf = ({ agent, file }: OtherSession, lines: number) =>
  FORMATS[agent]!.read(recordsIn(firstLines(file, lines)));

/** The conversation that the last bytes of a transcript hold. */
export const endOf = ({ agent, file, bytes }: OtherSession, length: number): Conversation =>
  FORMATS[agent]!.read(recordsIn(readTail(file, bytes, length).toString().split("\n")));

/** Nothing, for one of another project, or one in which the user said nothing. */
function labelOf(session: OtherSession, isOurs: (cwd: string) => boolean): Label | undefined {
  for (const lines of HEAD_LINES) {
    const { cwd, branch, steps } = startOf(session, lines);
    if (cwd && !isOurs(cwd)) return undefined;
    const prompts = steps.filter((step) => step.type === "prompt").map(({ content }) => textOf(content));
    const prompt = prompts.find((text) => !text.startsWith("/")) ?? (lines === HEAD_LINES.at(-1) ? prompts[0] : "");
    if (!cwd || !prompt) continue;
    const end = endOf(session, TITLE_BYTES);
    return { cwd, branch: end.branch ?? branch, title: end.title, prompt: opening(prompt, PROMPT_LENGTH) };
  }
}

/** Those that were held in this project, in no order. Only the two ends of each are read. */
export function listOtherSessions(place: Place): (OtherSession & Label)[] {
  const root = projectRoot(place);
  const roots = new Map<string, string>();
  function isOurs(cwd: string): boolean {
    if (!roots.has(cwd)) roots.set(cwd, projectRoot({ ...place, cwd: realPath(cwd) }));
    return roots.get(cwd) === root;
  }
  return sessionsOf(place, [root, workingRoot(place)]).flatMap((session) => {
    const label = attempt(() => labelOf(session, isOurs));
    return label ? { ...session, ...label } : [];
  });
}

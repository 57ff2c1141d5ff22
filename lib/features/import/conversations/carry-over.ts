// Makes a session of ours out of another agent's conversation.
import { appendFileSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { relabel } from "../../../journal/label.ts";
import { FORMAT, type JournalRecord } from "../../../journal/records.ts";
import { journalFile, sessionWithId } from "../../../journal/store.ts";
import { NO_USAGE } from "../../../journal/totals.ts";
import { MercuryError, messageOf, UsageError } from "../../../protocol/errors.ts";
import type { LaunchOptions } from "../../../protocol/launch-options.ts";
import { textPart } from "../../../protocol/messages.ts";
import { counted } from "../../../protocol/words.ts";
import { KEY_VARIABLES } from "../../../providers/families.ts";
import { OTHER_AGENTS } from "../../../settings/other-agents.ts";
import { RecordFile } from "../../../settings/record-file.ts";
import { maskInput, secretsIn } from "../../../tools/secrets.ts";
import { UNFINISHED, whileUnfinished } from "../../../workspace/leftovers.ts";
import { isFolder } from "../../../workspace/path-kind.ts";
import type { Place } from "../../../workspace/place.ts";
import { ensureConfigHome, projectRoot } from "../../../workspace/project.ts";
import { realPath } from "../../../workspace/real-path.ts";
import type { Conversation } from "./conversation.ts";
import { type OtherSession, otherSessionWithId, readConversation } from "./find-conversations.ts";

/** How many records are written at a time. */
const BATCH = 100;
const CALL_ID = /^[\w-]{1,40}$/;
const NO_OUTPUT = [textPart("(no output)")];
const NO_RESULT = [textPart("The conversation ended before this call had a result. Check what it did.")];

/** For each of their ids, the id of our latest copy. */
const copies = (place: Place) => new RecordFile<string>(place, "carried-over.json", { disposable: true });

/** Returns a function that gives our copy of a conversation, unless the other agent has gone on since. */
export function copyFinder(place: Place) {
  const ids = copies(place).read();
  return ({ id, writtenAt }: OtherSession) => {
    const copy = sessionWithId(place, ids[id] ?? "");
    return copy && copy.writtenAt >= writtenAt ? copy : undefined;
  };
}

/** A record is built whole, since to copy each of a long conversation's would take as long as to write it. */
function* recordsOf({ steps, results }: Conversation, now: string): Generator<JournalRecord> {
  const seq = 1;
  let turn = 0;
  /** How many messages the model's context holds, and where each reply stands among them. */
  let count = 0;
  let replies: number[] = [];
  const ids = new Set<string>();

  for (const step of steps) {
    const { at = now } = step;
    if (step.type === "summary") {
      const keepFrom = step.keeps > 0 ? replies.at(-step.keeps) ?? count : count;
      yield { type: "compaction", at, seq, turn, method: "summary", summary: step.text, keepFrom };
      replies = replies.filter((position) => position >= keepFrom).map((position) => position - keepFrom + 1);
      count -= keepFrom - 1;
    } else if (step.type !== "reply") {
      count++;
      if (step.type === "note") yield { type: "news", at, seq, text: step.text };
      else {
        yield { type: "input", at, seq, turn: ++turn, id: crypto.randomUUID(), kind: "prompt", content: step.content };
      }
    } else if (step.blocks.some(({ type }) => type !== "reasoning")) {
      const answers: JournalRecord[] = [];
      for (const block of step.blocks) {
        if (block.type !== "tool_call") continue;
        const result = results.get(block);
        if (!CALL_ID.test(block.id) || ids.has(block.id)) block.id = `call_carried_${ids.size}`;
        ids.add(block.id);
        const status = !result ? "aborted" : result.isError ? "error" : "ok";
        const content = result?.content.length === 0 ? NO_OUTPUT : result?.content ?? NO_RESULT;
        answers.push({ type: "result", at, seq, turn, callId: block.id, tool: block.name, status, content });
      }
      const message = { role: "assistant", id: crypto.randomUUID(), model: step.model, content: step.blocks } as const;
      // Its cost was paid elsewhere.
      yield { type: "reply", at, seq, turn, message, usage: NO_USAGE, costUsd: 0, apiMs: 0 };
      yield* answers;
      replies.push(count);
      count += 1 + answers.length;
    }
  }
}

function noticeOf({ agent, id }: OtherSession, { unknown }: Conversation): string {
  const kinds = [...new Set(unknown)].slice(0, 5).map((type) => type.slice(0, 60)).join(", ");
  const passedOver = unknown.length > 0
    ? ` Passed over ${counted(unknown.length, "record")} that Mercury does not know (${kinds}).`
    : "";
  return `Carried over from ${OTHER_AGENTS[agent].label}, where ${id} stays as it is.${passedOver}`;
}

/** The journal appears only once it is whole. */
function save(records: JournalRecord[], file: string, place: Place): void {
  const secrets = secretsIn(place.env, KEY_VARIABLES);
  const spellings = [...secrets.values()].map((secret) => JSON.stringify(secret).slice(1, -1));
  function lineOf(record: JournalRecord): string {
    const line = JSON.stringify(record);
    return spellings.some((secret) => line.includes(secret)) ? JSON.stringify(maskInput({ ...record }, secrets)) : line;
  }
  ensureConfigHome(place);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const unfinished = `${file}.${UNFINISHED}`;
  whileUnfinished(unfinished, () => {
    try {
      for (let start = 0; start < records.length; start += BATCH) {
        const lines = records.slice(start, start + BATCH).map(lineOf);
        appendFileSync(unfinished, `${lines.join("\n")}\n`, { mode: 0o600 });
      }
      renameSync(unfinished, file);
    } finally {
      rmSync(unfinished, { force: true });
    }
  });
}

function writeCopy(given: Place, theirs: OtherSession, conversation: Conversation): string {
  const { cwd = "", branch, title } = conversation;
  const place = isFolder(cwd) ? { ...given, cwd: realPath(cwd) } : given;
  const sessionId = crypto.randomUUID();
  const stamp = { at: new Date().toISOString(), seq: 1 };
  const news = `The conversation so far was held in ${OTHER_AGENTS[theirs.agent].label}. `
    + "Use only the tools that you have now, and read a file again before you edit it.";
  const text = noticeOf(theirs, conversation);
  const records: JournalRecord[] = [
    { type: "journal", ...stamp, format: FORMAT, sessionId, cwd: place.cwd, project: projectRoot(place) },
    { type: "choices", ...stamp, title },
    ...recordsOf(conversation, stamp.at),
    { type: "news", ...stamp, text: news },
    { type: "row", ...stamp, row: { type: "notice", level: "warning", code: "carried_over", text } },
    { type: "closed", ...stamp },
  ];
  const opening = records.slice(0, Math.max(2, records.findIndex(({ type }) => type === "input") + 1));
  Object.assign(records[0]!, { label: opening.reduce(relabel, { branch }) });
  save(records, journalFile(place, sessionId), place);
  return sessionId;
}

/** Resolves to the id of our session for one of their conversations. A copy is made only when there is none as new. */
export async function carryOver(place: Place, theirs: OtherSession, tell?: (text: string) => void): Promise<string> {
  const copy = copyFinder(place)(theirs);
  if (copy) return copy.id;
  try {
    const conversation = readConversation(theirs, place);
    if (conversation.steps.length === 0) throw new Error("it holds no conversation that Mercury can read");
    const id = writeCopy(place, theirs, conversation);
    await copies(place).set(theirs.id, id);
    tell?.(`${noticeOf(theirs, conversation)} Here it is the session ${id}.`);
    return id;
  } catch (cause) {
    throw new MercuryError(`Cannot carry over "${theirs.file}": ${messageOf(cause)}`, "load", { cause });
  }
}

/** The options of a launch whose `-r` names no session of ours, with our copy of another agent's in its place. */
export async function withOurCopy(place: Place, options: LaunchOptions, tell?: (text: string) => void) {
  const theirs = otherSessionWithId(place, options.resume ?? "");
  if (!theirs) return options;
  if (options.ephemeral && !copyFinder(place)(theirs)) {
    throw new UsageError(`Cannot carry over "${theirs.id}" with --ephemeral: that saves a copy; leave the flag out`);
  }
  return { ...options, resume: await carryOver(place, theirs, tell) };
}

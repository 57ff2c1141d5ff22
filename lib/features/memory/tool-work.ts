// What Retain, Recall and Correct do.
import type { Effect } from "../../permissions/effects.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { indented } from "../../protocol/markup.ts";
import { fail, ok, type ToolResult } from "../../tools/tool.ts";
import type { CorrectInput, RecallInput, RetainItem } from "./inputs.ts";
import type { Keeper } from "./keeper.ts";
import type { Correction, Library, NewFact } from "./library.ts";
import { listOf, topicsOf } from "./listing.ts";
import { searchMemory } from "./search.ts";
import { gistOf } from "./user-words.ts";

const ONLY_THE_USER = "only the user's own words can be pinned; leave out pin, or have them type \"pin this: …\"";

function admitted(keeper: Keeper, { content, context, topic, pin }: RetainItem): NewFact {
  if (!pin) {
    for (const text of [content, context, topic]) keeper.admit(text ?? "");
    return { text: content, context: context?.trim(), topic };
  }
  const pinned = keeper.library.rules().find(({ text }) => gistOf(text) === gistOf(content));
  const text = keeper.asUserRule(content) ?? pinned?.text;
  if (text === undefined) throw new MercuryError(ONLY_THE_USER);
  keeper.admit(text, { pin });
  return { text, pin };
}

/** Each item stands or falls alone. */
export async function retain(keeper: Keeper, items: RetainItem[]): Promise<ToolResult> {
  const judged = items.map((item) => {
    try {
      return admitted(keeper, item);
    } catch (error) {
      return `Not stored: ${messageOf(error)}.`;
    }
  });
  const facts = judged.filter((each) => typeof each !== "string");
  const stored = facts.length > 0 ? await keeper.library.add(facts) : [];
  const lines = judged.map((each) => {
    if (typeof each === "string") return each;
    const { id, isNew } = stored.shift()!;
    return `${isNew ? "Stored" : "Already stored"} as ${id}.`;
  });
  return (facts.length === items.length ? ok : fail)(lines.join("\n"));
}

export function recall({ agent, library }: Keeper, { query, read, limit }: RecallInput): ToolResult {
  if (read?.startsWith("doc:")) return readTopic(library, read.slice("doc:".length));
  if (read) return readFact(library, read);
  if (!query?.trim()) return fail("Give a query to search for, or an id or doc:<topic> to read.");
  return ok(listOf(searchMemory(agent, query, limit)) || `Nothing in memory matches "${query}".`);
}

function readTopic(library: Library, topic: string): ToolResult {
  const facts = library.all();
  const list = listOf(facts.filter((fact) => fact.topic === topic));
  return list
    ? ok(list)
    : fail(`There is no topic "${topic}". The topics are: ${topicsOf(facts).join(", ") || "none"}`);
}

const historyLine = ({ at, op, id, was, reason, now }: Correction) =>
  `${at.slice(0, 10)} ${op} ${id}${now && now !== id ? ` by ${now}` : ""} (${reason}). It was: ${indented(was)}`;

function readFact(library: Library, id: string): ToolResult {
  const ids = new Set([id]);
  const history = library.history().reverse().filter((correction) => {
    const leadsHere = ids.has(correction.id) || ids.has(correction.now ?? "");
    if (leadsHere) ids.add(correction.id);
    return leadsHere;
  });
  const lines = [listOf(library.all().filter((fact) => fact.id === id)), ...history.map(historyLine)].filter(Boolean);
  return lines.length > 0 ? ok(lines.join("\n")) : fail(`There is no fact "${id}". Search with query instead.`);
}

/** The words that a correction would store, if any. Throws when its fields do not fit its `op`. */
function newWordsOf({ op, content, replacementId }: CorrectInput): string | undefined {
  if (op === "retract" || (op === "supersede" && replacementId)) return undefined;
  if (content) return content;
  throw new MercuryError(`Cannot ${op} a fact without content${op === "supersede" ? " or replacementId" : ""}.`);
}

export function effectsOfCorrection({ agent, library }: Keeper, input: CorrectInput): Effect[] {
  const words = newWordsOf(input);
  const rule = library.rules().find(({ id }) => id === input.id);
  if (!rule || agent.guard.mode === "sovereign") return [];
  const text = words
    ? `This changes your pinned rule "${rule.text}" to "${words}".`
    : `This removes your pinned rule "${rule.text}".`;
  return [{ kind: "question", text }];
}

export async function correct(keeper: Keeper, input: CorrectInput): Promise<ToolResult> {
  const { op, id, reason } = input;
  const { agent, library } = keeper;
  const text = newWordsOf(input);
  const isRule = library.rules().some((rule) => rule.id === id);
  try {
    for (const words of [text, reason]) keeper.admit(words ?? "");
  } catch (error) {
    return fail(`Cannot correct ${id}: ${messageOf(error)}.`);
  }
  // Sovereign asks nobody, so nobody has made the model's words their own.
  const unpin = isRule && text !== undefined && agent.guard.mode === "sovereign" && !keeper.asUserRule(text);
  const replacementId = op === "supersede" ? input.replacementId : undefined;
  const { now } = await library.correct({ op, id, reason, text, replacementId, unpin });
  if (unpin) return ok(`${id} is withdrawn. ${now} has the new words as a plain fact, as only the user can pin them.`);
  if (now === id) return ok(`${id} is amended.`);
  return ok(now ? `${id} is replaced by ${now}.` : `${id} is withdrawn.`);
}

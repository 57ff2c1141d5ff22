import { sha256 } from "#sha256";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { MercuryError } from "../../protocol/errors.ts";
import { isAbsent } from "../../workspace/is-absent.ts";
import { withLock } from "../../workspace/lock.ts";
import { readText } from "../../workspace/read-text.ts";
import { appendEntry, entriesIn } from "./log.ts";
import { itemsIn, type PlacedItem, splicePage } from "./page.ts";
import { gistOf } from "./user-words.ts";

const RULES_PAGE = "pinned.md";
const TOPIC_PAGE = /^topic-(.+)\.md$/;
const CONTEXT = "\nContext: ";
const MAX_TOPIC_LENGTH = 48;

/** A fact or a pinned rule. */
export interface Fact extends PlacedItem {
  id: string;
  /** Absent for a pinned rule. */
  topic?: string;
}

export interface NewFact {
  text: string;
  context?: string;
  topic?: string;
  pin?: boolean;
}

const CorrectionSchema = v.object({
  at: v.string(),
  op: v.string(),
  id: v.string(),
  was: v.string(),
  reason: v.string(),
  /** The id of what stands in its place. */
  now: v.optional(v.string()),
});
export type Correction = v.InferOutput<typeof CorrectionSchema>;

/** What is to become of a fact. With neither `text` nor `replacementId`, it is only withdrawn. */
export interface Change extends Pick<Correction, "op" | "id" | "reason"> {
  text?: string;
  replacementId?: string;
  /** Whether the new words of a pinned rule become an ordinary fact. */
  unpin?: boolean;
}

export const isPinned = (fact: Pick<Fact, "topic">): boolean => fact.topic === undefined;

const pageOf = (topic?: string) => (topic === undefined ? RULES_PAGE : `topic-${topic}.md`);
const gistOfFact = (fact: Pick<Fact, "text" | "topic">) =>
  gistOf(isPinned(fact) ? fact.text : fact.text.split(CONTEXT, 1)[0]!);
const today = () => new Date().toISOString().slice(0, 10);

function slugOf(topic = ""): string {
  const words = topic.normalize("NFC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["general"];
  return [...words.join("-")].slice(0, MAX_TOPIC_LENGTH).join("");
}

/** A project's memory. The files are the whole truth, so each call reads them afresh, and each change takes a lock. */
export class Library {
  constructor(readonly folder: string) {}

  /** The pinned rules, then the facts by topic. */
  all(): Fact[] {
    return this.#read([undefined, ...this.#topics()]);
  }

  rules(): Fact[] {
    return this.#read([undefined]);
  }

  /** Every correction, oldest first. */
  history(): Correction[] {
    return entriesIn(readText(join(this.folder, "history.jsonl")) ?? "", CorrectionSchema);
  }

  /** Stores those that are not there already. */
  add(wanted: NewFact[]): Promise<{ id: string; isNew: boolean }[]> {
    return this.#locked(() => {
      const facts = this.all();
      const known = facts.map((fact) => ({ id: fact.id, topic: fact.topic, gist: gistOfFact(fact) }));
      let seq = this.#lastSeq(facts);
      return wanted.map(({ text, context, pin, ...given }) => {
        const topic = pin ? undefined : slugOf(given.topic);
        const gist = gistOfFact({ text, topic });
        const twin = known.find((fact) => fact.gist === gist && (!pin || isPinned(fact)));
        if (twin) return { id: twin.id, isNew: false };
        this.#write(topic, { text: context && !pin ? text + CONTEXT + context : text, seq: ++seq });
        known.push({ id: `seq:${seq}`, topic, gist });
        return { id: `seq:${seq}`, isNew: true };
      });
    });
  }

  /** Changes a fact, once its old words are safe in the history. */
  correct({ op, id, reason, text, replacementId, unpin }: Change): Promise<Correction> {
    return this.#locked(() => {
      const facts = this.all();
      const fact = factWithId(facts, id);
      if (replacementId) factWithId(facts.filter((other) => other !== fact), replacementId);
      const keepsId = op === "amend" && !unpin && id.startsWith("seq:");
      const next = text === undefined ? undefined : { text, seq: keepsId ? fact.seq! : this.#lastSeq(facts) + 1 };
      const now = next ? `seq:${next.seq}` : replacementId;
      const correction = { at: new Date().toISOString(), op, id, was: fact.text, reason, now };
      appendEntry(join(this.folder, "history.jsonl"), correction);
      if (unpin && next) this.#write(slugOf(), next);
      this.#write(fact.topic, unpin ? undefined : next, fact);
      return correction;
    });
  }

  #topics(): string[] {
    try {
      return readdirSync(this.folder).sort().flatMap((name) => TOPIC_PAGE.exec(name)?.[1] ?? []);
    } catch (error) {
      if (isAbsent(error)) return [];
      throw error;
    }
  }

  /** An item that a person wrote or copied has no number of its own, and goes by a digest of its words. */
  #read(topics: (string | undefined)[]): Fact[] {
    const taken = new Set<number | undefined>([undefined]);
    return topics.flatMap((topic) =>
      itemsIn(readText(join(this.folder, pageOf(topic))) ?? "").map(({ text, seq, date, from, to }) => {
        const id = taken.has(seq) ? `text:${sha256(pageOf(topic) + text).slice(0, 10)}` : `seq:${seq}`;
        taken.add(seq);
        return { id, topic, text, seq, date, from, to };
      })
    );
  }

  /** A withdrawn fact's number is never given again. */
  #lastSeq(facts: Fact[]): number {
    const retired = this.history().map(({ id }) => Number(/^seq:(\d+)$/.exec(id)?.[1] ?? 0));
    return [...facts.map(({ seq = 0 }) => seq), ...retired].reduce((a, b) => Math.max(a, b), 0);
  }

  #write(topic: string | undefined, item?: { text: string; seq: number }, old?: Fact): void {
    const items = item ? [{ ...item, date: today() }] : [];
    splicePage(join(this.folder, pageOf(topic)), topic ?? "Pinned rules", items, old);
  }

  #locked<Result>(work: () => Result): Promise<Result> {
    return withLock(join(this.folder, ".lock"), work);
  }
}

function factWithId(facts: Fact[], id: string): Fact {
  const fact = facts.find((each) => each.id === id);
  if (fact) return fact;
  throw new MercuryError(`Cannot use "${id}": no such fact; search the memory for its id, such as seq:12`);
}

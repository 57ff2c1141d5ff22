// Where tokens and money went, as one pass over the saved journals. No provider is asked.
import { isCopied } from "../../journal/fork.ts";
import { readRecords } from "../../journal/read-records.ts";
import type { Cost, JournalRecord } from "../../journal/records.ts";
import { allStores, type SavedSession, savedSessions } from "../../journal/store.ts";
import { messageOf } from "../../protocol/errors.ts";
import { textOf } from "../../protocol/messages.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";
import { Tallies, Tally, type ToolRow, type UsageRow } from "./tally.ts";

const DAY_MS = 24 * 3600_000;
const CHARACTERS_PER_TOKEN = 4;
const TITLE_LENGTH = 60;

interface HistoryScope {
  /** Today counts as one. */
  days?: number;
  /** Only the project that the place is in. */
  project?: boolean;
}

export interface UsageHistory {
  totals: UsageRow;
  byDay: UsageRow[];
  byModel: UsageRow[];
  byProject: UsageRow[];
  bySession: (UsageRow & { title: string })[];
  byTool: ToolRow[];
  skippedRecords: number;
  warnings: string[];
}

const isCount = (value: unknown) => typeof value === "number" && value >= 0;

function isSound({ usage, costUsd = 0 }: Cost): boolean {
  return isCount(usage.input_tokens) && isCount(usage.output_tokens) && isCount(usage.cached_input_tokens)
    && isCount(costUsd);
}

/** A copy, since a slice would keep the whole of a long prompt in memory. */
const titleFrom = (text: string) =>
  [...text.slice(0, TITLE_LENGTH * 2).replace(/\s+/g, " ").trim()].slice(0, TITLE_LENGTH).join("");

/** What the fold knows of the journal that it is in. */
interface Reading {
  id: string;
  project: string;
  turn?: number;
  /** The estimated tokens of each tool's results that the model is still being sent. */
  inContext: Map<ToolRow, number>;
}

class HistoryFold {
  readonly #totals = new Tally("total");
  readonly #days = new Tallies();
  readonly #models = new Tallies();
  readonly #projects = new Tallies();
  readonly #sessions = new Tallies();
  readonly #tools = new Map<string, ToolRow>();
  readonly #titles = new Map<string, string>();
  readonly warnings: string[] = [];
  #skipped = 0;
  /** Numbers the turns of all sessions. */
  #turn = 0;

  /** `since` is a date, or empty for all time. */
  constructor(private readonly since: string) {}

  read({ id, file }: SavedSession): void {
    const reading: Reading = { id, project: "unknown", inContext: new Map() };
    this.#turn++;
    try {
      for (const record of readRecords(file, () => this.#skipped++)) this.#take(record, reading);
    } catch (error) {
      this.warnings.push(`Stopped reading "${file}": ${messageOf(error)}`);
    }
  }

  #take(record: JournalRecord, reading: Reading): void {
    const counts = record.at >= this.since && !isCopied(record);
    switch (record.type) {
      case "journal":
        reading.project = String(record.project);
        break;
      case "choices":
        if (record.title) this.#titles.set(reading.id, titleFrom(String(record.title)));
        break;
      case "input":
        if (!this.#titles.has(reading.id)) this.#titles.set(reading.id, titleFrom(textOf(record.content)));
        break;
      case "result":
        this.#takeResult(record, reading, counts);
        break;
      case "compaction":
        if (record.method !== "images") reading.inContext.clear();
        break;
      case "closed":
        // The next process may number its turns from the start.
        reading.turn = undefined;
        break;
      case "reply":
      case "spend":
        if (counts) this.#takeCall(record, reading);
    }
  }

  #takeResult(record: JournalRecord & { type: "result" }, { inContext }: Reading, counts: boolean): void {
    const key = String(record.tool);
    const row = this.#tools.get(key) ?? { key, calls: 0, resultTokens: 0, inputTokens: 0 };
    this.#tools.set(key, row);
    const tokens = Math.ceil(textOf(record.content).length / CHARACTERS_PER_TOKEN);
    inContext.set(row, (inContext.get(row) ?? 0) + tokens);
    if (!counts) return;
    row.calls++;
    row.resultTokens += tokens;
  }

  #takeCall(record: JournalRecord & { type: "reply" | "spend" }, reading: Reading): void {
    if (!isSound(record)) {
      this.#skipped++;
      return;
    }
    if (record.turn !== undefined && record.turn !== reading.turn) this.#turn++;
    reading.turn = record.turn ?? reading.turn;
    const tallies = [
      this.#totals,
      this.#days.of(record.at.slice(0, 10)),
      this.#models.of(String(record.type === "reply" ? record.message.model : record.model)),
      this.#projects.of(reading.project),
      this.#sessions.of(reading.id),
    ];
    for (const tally of tallies) tally.add(record, this.#turn);
    if (record.type === "reply") {
      for (const [row, tokens] of reading.inContext) row.inputTokens += tokens;
    }
  }

  result(): UsageHistory {
    return {
      totals: this.#totals.row(),
      byDay: this.#days.dearestFirst().sort((a, b) => (a.key < b.key ? -1 : 1)),
      byModel: this.#models.dearestFirst(),
      byProject: this.#projects.dearestFirst(),
      bySession: this.#sessions.dearestFirst().map((row) => ({ ...row, title: this.#titles.get(row.key) ?? "" })),
      byTool: [...this.#tools.values()].filter((row) => row.calls + row.inputTokens > 0)
        .sort((a, b) => b.inputTokens - a.inputTokens),
      skippedRecords: this.#skipped,
      warnings: this.warnings,
    };
  }
}

/** Adds up every saved session in flat memory. Costs are the ones that were recorded at the time. */
export function usageHistory(place: Place, { days, project }: HistoryScope): UsageHistory {
  const since = days ? new Date(Date.now() - (days - 1) * DAY_MS).toISOString().slice(0, 10) : "";
  const fold = new HistoryFold(since);
  const stores = project ? [projectStore(place)] : allStores(place, (warning) => fold.warnings.push(warning));
  for (const session of stores.flatMap(savedSessions)) {
    if (!since || session.writtenAt >= Date.parse(since)) fold.read(session);
  }
  return fold.result();
}

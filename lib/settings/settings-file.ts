import { type Stats, statSync } from "node:fs";
import { messageOf, UsageError } from "../protocol/errors.ts";
import { isAbsent } from "../workspace/is-absent.ts";
import type { Place } from "../workspace/place.ts";
import { readText } from "../workspace/read-text.ts";
import { isTracked } from "./is-tracked.ts";
import { lineOf, parseJsonc } from "./jsonc.ts";
import { isProjects, type Source } from "./keys.ts";
import { type Held, restrain } from "./restrain.ts";
import type { SettingsValues } from "./schema.ts";
import { sift, type Sifted } from "./sift.ts";
import { isSame, type Tree } from "./tree.ts";

/** File times are coarse, so a file this new may change again and keep its stamp. */
const SETTLING_MS = 2000;

export interface FileContext {
  place: Place;
  trusted: boolean;
  warn(text: string): void;
}

/** One settings file, which need not exist, followed through a session. */
export class SettingsFile {
  /** What it counts as. Local settings that git tracks count as the project's. */
  source: Source;
  /** What is in force. */
  values: SettingsValues = {};
  /** What changed on disk and is not in force yet. */
  held: Held[] = [];
  /** Its last good content. */
  saved: Sifted = { values: {}, problems: [], withheld: [] };
  #stamp: string | undefined;
  #text: string | undefined;
  #lastFailure: string | undefined;

  constructor(
    readonly path: string,
    readonly slot: Source,
    private readonly context: FileContext,
    /** Turns its text into settings. */
    private readonly parse: (text: string, path: string, warn: (text: string) => void) => Tree = parseJsonc,
  ) {
    this.source = slot;
  }

  /** Reads it at launch, or takes `text` as its unchanging content. Throws a `UsageError` if it cannot be used. */
  open(text?: string): this {
    if (text === undefined) this.#read();
    else this.#take(text);
    this.acceptHeld();
    return this;
  }

  /** Takes what changed on disk, short of loosenings. A file that has gone bad keeps its last good content. */
  refresh(): void {
    try {
      if (this.#read()) this.#restrainFrom(this.values);
      this.#lastFailure = undefined;
    } catch (error) {
      const failure = messageOf(error);
      if (failure !== this.#lastFailure) this.context.warn(`settings: ${failure}. Its last good content still applies`);
      this.#lastFailure = failure;
    }
  }

  /** Reads what we have just written. `approved` is what is in force, with that one change made. */
  takeEdit(approved: Tree): void {
    this.#stamp = undefined;
    this.#read();
    this.#restrainFrom(this.sift(approved).values);
  }

  acceptHeld(): void {
    this.values = this.saved.values;
    this.held = [];
  }

  /** What it would supply in a trusted folder. */
  get ifTrusted(): SettingsValues {
    return this.#text ? sift(this.parse(this.#text, this.path, () => {}), this.source, true).values : {};
  }

  /** What this file could supply out of some content. */
  sift(content: Tree, source = this.source): Sifted {
    return sift(content, source, this.context.trusted || !isProjects(source));
  }

  #restrainFrom(approved: SettingsValues): void {
    const { values, held } = restrain(approved, this.saved.values);
    if (held.length > 0 && !isSame(held, this.held)) {
      const keys = held.map(({ key }) => key).join(", ");
      const until = "held until you accept it in /permissions, or start again";
      this.context.warn(`settings: "${this.path}" changed ${keys}, which could allow more; ${until}`);
    }
    this.values = values;
    this.held = held;
  }

  /** Returns whether it took new content. */
  #read(): boolean {
    const stats = this.#stat();
    const stamp = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "absent";
    if (stamp === this.#stamp) return false;
    const text = stats && this.#readText(stats);
    const isNew = text !== this.#text;
    if (isNew) this.#take(text);
    this.#stamp = stats && Date.now() - stats.ctimeMs < SETTLING_MS ? undefined : stamp;
    return isNew;
  }

  #take(text: string | undefined): void {
    const { place, trusted, warn } = this.context;
    const content = text ? this.parse(text, this.path, warn) : {};
    const source = this.slot === "local" && text && trusted && isTracked(place, this.path) ? "project" : this.slot;
    const sifted = this.sift(content, source);
    const fatal = sifted.problems.find((problem) => problem.fatal);
    if (fatal) {
      const line = lineOf(text ?? "", fatal.path);
      throw new UsageError(`Cannot use "${this.path}", line ${line}: ${fatal.text}; correct or remove it`);
    }
    const told = new Set(this.saved.problems.map((problem) => problem.text));
    const why = source === this.slot ? "" : " (git tracks it, so it counts as project settings)";
    for (const problem of sifted.problems) {
      if (!told.has(problem.text)) warn(`settings: "${this.path}"${why}: ${problem.text}; it is ignored`);
    }
    this.source = source;
    this.saved = sifted;
    this.#text = text;
  }

  #stat(): Stats | undefined {
    try {
      return statSync(this.path, { throwIfNoEntry: false });
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw unreadable(this.path, error);
    }
  }

  #readText(stats: Stats): string | undefined {
    try {
      if (!stats.isFile()) throw new Error("it is not a regular file");
      return readText(this.path);
    } catch (error) {
      throw unreadable(this.path, error);
    }
  }
}

/** A file that we cannot read may hold deny rules, so it is never taken to be empty. */
export function unreadable(path: string, cause: unknown): UsageError {
  return new UsageError(`Cannot read "${path}": ${messageOf(cause)}; make it readable or remove it`, { cause });
}

import { shownPath } from "../../tools/paths.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { type Problem, problemLine } from "./problem-line.ts";
import { type Server, sourceOf } from "./server.ts";

const MOST_SHOWN = 15;

/** An error, with the text of its line. */
interface Located {
  problem: Problem;
  source: string | undefined;
  isTold?: boolean;
}

/** What a server found in one text of a file. */
export interface Findings {
  problems: Problem[];
  text: string | undefined;
}

interface Entry {
  server: Server;
  errors: Located[];
  /** The text that was checked, and how many changes had been made by then. */
  text: string | undefined;
  changes: number;
  /** For an edit on which the server has not spoken yet: what was wrong before it, and whether it has now. */
  awaited?: { before: Findings; hasReported(): boolean };
}

function errorsOf({ problems, text = "" }: Findings): Located[] {
  const lines = text.split("\n");
  return problems.filter(({ severity }) => severity === "error")
    .map((problem) => ({ problem, source: lines[problem.line - 1]?.trim() }));
}

/** An edit moves lines, so an old error is known by its words: first with its line's text, then by them alone. */
function twinsOf(errors: Located[], earlier: Located[]): Map<Located, Located> {
  const twins = new Map<Located, Located>();
  const free = [...earlier];
  for (const bySource of [true, false]) {
    for (const error of errors.filter((each) => !twins.has(each))) {
      const at = free.findIndex(({ problem, source }) =>
        problem.message === error.problem.message && (!bySource || source === error.source)
      );
      if (at >= 0) twins.set(error, free.splice(at, 1)[0]!);
    }
  }
  return twins;
}

/** The errors that an agent's edits have caused. One counts only while nothing has changed since it was last seen. */
export class CausedErrors {
  /** Counts the calls that may have changed a file. */
  changes = 0;
  readonly #byPath = new Map<string, Entry>();

  constructor(private readonly toolEnv: ToolEnv) {}

  /** Takes what a server finds in a file. With `before`, whatever is new since then is an edit's doing. */
  update(path: string, server: Server, changes: number, now: Findings, before?: Findings): void {
    const entry = this.#byPath.get(path);
    const baseline = entry?.awaited?.before ?? before;
    const all = errorsOf(now);
    const old = baseline && twinsOf(all, errorsOf(baseline));
    const known = twinsOf(old ? [...old.keys()] : all, entry?.errors ?? []);
    const errors = all.filter((error) => known.has(error) || (old && !old.has(error)))
      .map((error) => ({ ...error, isTold: known.get(error)?.isTold }));
    if (errors.length === 0) this.#byPath.delete(path);
    else this.#byPath.set(path, { server, errors, text: now.text, changes });
  }

  /** Keeps an edit for later, when its server has reported on it. */
  postpone(path: string, server: Server, awaited: NonNullable<Entry["awaited"]>): void {
    const entry = this.#byPath.get(path);
    const before = entry?.awaited?.before ?? awaited.before;
    this.#byPath.set(path, {
      server,
      errors: entry?.errors ?? [],
      text: undefined,
      changes: -1,
      awaited: { ...awaited, before },
    });
  }

  /** The files that are worth checking again, with their servers. */
  get stale(): { path: string; server: Server }[] {
    return [...this.#byPath].filter(([path, entry]) => entry.awaited?.hasReported() ?? !this.#isCurrent(path, entry))
      .map(([path, { server }]) => ({ path, server }));
  }

  /** The report of those that the model has not heard of, once. */
  takeNews(server?: Server): string | undefined {
    const news = this.#current().filter((each) => !each.error.isTold && (server ?? each.server) === each.server);
    if (news.length === 0) return undefined;
    for (const { error } of news) error.isTold = true;
    const servers = [...new Set(news.map((each) => each.server.spec.id))].join(" and ");
    return [`New errors, from ${servers}:`, ...this.#lines(news)].join("\n");
  }

  /** A line for each, to tell the model. */
  takeStanding(): string[] {
    const standing = this.#current();
    for (const { error } of standing) error.isTold = true;
    return this.#lines(standing);
  }

  /** What the model has heard of in a turn is not held against the next. */
  endTurn(): void {
    for (const [path, entry] of this.#byPath) {
      entry.errors = entry.errors.filter(({ isTold }) => !isTold);
      if (entry.errors.length === 0 && !entry.awaited) this.#byPath.delete(path);
    }
  }

  #isCurrent(path: string, { changes, text }: Entry): boolean {
    return changes === this.changes && text === sourceOf(path);
  }

  #current(): { server: Server; error: Located }[] {
    return [...this.#byPath].filter(([path, entry]) => this.#isCurrent(path, entry))
      .flatMap(([, { server, errors }]) => errors.map((error) => ({ server, error })));
  }

  #lines(errors: { error: Located }[]): string[] {
    const { mask, place } = this.toolEnv;
    const lines = errors.slice(0, MOST_SHOWN).map(({ error: { problem } }) =>
      mask(problemLine(problem, shownPath(problem.path, place)))
    );
    return errors.length > MOST_SHOWN ? [...lines, `[${errors.length - MOST_SHOWN} more]`] : lines;
  }
}

// Finds the errors that an edit caused: those that a server finds after it, and did not find before.
import { messageOf } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { within } from "../../protocol/waiting.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import type { ToolResult } from "../../tools/tool.ts";
import { realPath } from "../../workspace/real-path.ts";
import { CausedErrors } from "./caused-errors.ts";
import type { Connection } from "./connection.ts";
import type { Pool } from "./pool.ts";
import { type Server, sourceOf } from "./server.ts";

const WAIT_MS = 2500;
/** For a server that has yet to start and read the project. */
const FIRST_WAIT_MS = 10_000;
const MOST_CHECKED = 20;
/** How many other files, of those last used, are checked as well. */
const MOST_BYSTANDERS = 5;

/** Texts by path, undefined where there is no file. */
type Texts = Map<string, string | undefined>;

const textsOf = (paths: string[]): Texts => new Map(paths.map((path) => [path, sourceOf(path)]));

/** One agent's edits, as the language servers see them. */
export class EditChecker {
  readonly errors: CausedErrors;
  /** The latest check by each server, until it has ended. */
  readonly #running = new Map<Server, Promise<boolean>>();

  constructor(
    private readonly pool: Pool,
    private readonly toolEnv: ToolEnv,
    private readonly warn: (text: string) => void,
  ) {
    this.errors = new CausedErrors(toolEnv);
  }

  /** Makes an edit, and adds what the servers say of it. `signal` ends only the wait, since the edit is made by then. */
  async check(paths: string[], run: () => Promise<ToolResult>, signal: AbortSignal): Promise<ToolResult> {
    const { pool, toolEnv, errors } = this;
    const served = paths.map((path) => realPath(path)).filter((path) => pool.find(path) && toolEnv.mayQuote(path));
    const before = textsOf(served);
    const result = await run();
    if (result.status !== "ok") return result;
    const changes = ++errors.changes;

    const notes = await Promise.all([...new Set(served.map((path) => pool.find(path)!))].map(async (server) => {
      const after = textsOf(served.filter((path) => pool.find(path) === server));
      const compare = (connection: Connection) => this.#compare(connection, server, changes, [before, after]);
      if (await this.#inTime(server, compare, signal)) return errors.takeNews(server);
      return `The check by ${server.spec.id} is still pending. Any new errors will be reported later.`;
    }));
    return { ...result, content: [...result.content, ...notes.flatMap((note) => (note ? textPart(note) : []))] };
  }

  /** Has the errors looked at again that a later change may have mended or moved. */
  async refresh(): Promise<void> {
    const { errors } = this;
    const { stale, changes } = errors;
    const idle = [...new Set(stale.map(({ server }) => server))].filter((server) => !this.#running.has(server));
    // A slow server that has nothing more to do has caught up.
    for (const server of idle) server.isSlow = false;
    await Promise.all(idle.map((server) =>
      this.#inTime(server, async (connection) => {
        const { hasReported, problemsOf } = await import("./diagnostics.ts");
        for (const [path, text] of textsOf(stale.filter((each) => each.server === server).map(({ path }) => path))) {
          connection.show(path, text);
          const problems = await problemsOf(connection, path);
          // What cannot be confirmed is dropped.
          errors.update(path, server, changes, { problems: hasReported(connection, path) && problems || [], text });
        }
        return true;
      })
    ));
  }

  /** Whether a check had all its answers before the wait ended. It goes on either way. */
  async #inTime(server: Server, job: (connection: Connection) => Promise<boolean>, signal?: AbortSignal) {
    const start = performance.now();
    const waitMs = server.hasStarted ? WAIT_MS : FIRST_WAIT_MS;
    const check = server.use(job).then((isWhole) => {
      server.isSlow = performance.now() - start > waitMs;
      return isWhole;
    }, (error) => {
      this.warn(messageOf(error));
      return true;
    }).finally(() => this.#running.get(server) === check && this.#running.delete(server));
    this.#running.set(server, check);
    const isWhole = server.isSlow ? undefined : await within(waitMs, check, signal).catch(() => undefined);
    if (isWhole === undefined) server.isSlow = true;
    return isWhole;
  }

  async #compare(connection: Connection, server: Server, changes: number, [before, after]: [Texts, Texts]) {
    const { hasReported, problemsOf } = await import("./diagnostics.ts");
    const edited = [...after.keys()];
    const others = [...connection.documents.keys()].filter((path) => !after.has(path) && this.toolEnv.mayQuote(path));
    const [own, bystanders] = [edited.slice(0, MOST_CHECKED), others.slice(-MOST_BYSTANDERS)];
    const findingsIn = (paths: string[]) =>
      Promise.all(paths.map(async (path) => {
        const text = connection.documents.get(path)?.text;
        const problems = text === undefined ? [] : await problemsOf(connection, path);
        return problems && { problems, text };
      }));
    async function findingsWith(texts: Texts) {
      for (const path of edited) connection.show(path, texts.get(path));
      // In this order, so that a server which pushes has had time for the others.
      return [...await findingsIn(own), ...await findingsIn(bystanders)];
    }
    const [old, now] = [await findingsWith(before), await findingsWith(after)];

    let isWhole = true;
    for (const [index, path] of [...own, ...bystanders].entries()) {
      const isKnown = () => hasReported(connection, path);
      // Where the server did not say what was wrong before, nothing can be blamed on the edit.
      if (now[index] && isKnown()) this.errors.update(path, server, changes, now[index], old[index]);
      else if (old[index] && after.has(path)) {
        this.errors.postpone(path, server, { before: old[index], hasReported: isKnown });
        isWhole = false;
      }
    }
    return isWhole;
  }
}

// Adds to an edit's result the errors that it caused: those that a server finds after it, and did not find before.
import { messageOf } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { within } from "../../protocol/waiting.ts";
import { shownPath } from "../../tools/paths.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import type { ToolResult } from "../../tools/tool.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Connection } from "./connection.ts";
import type { Problem } from "./diagnostics.ts";
import type { Pool } from "./pool.ts";
import { type Server, sourceOf } from "./server.ts";

const WAIT_MS = 2500;
/** For a server that has yet to start and read the project. */
const FIRST_WAIT_MS = 10_000;
const MOST_CHECKED = 20;
/** How many other files, of those last used, are checked as well. */
const MOST_BYSTANDERS = 5;
const MOST_SHOWN = 15;

/** Texts by path, undefined where there is no file. */
type Texts = Map<string, string | undefined>;

export interface Checking {
  pool: Pool;
  toolEnv: ToolEnv;
  /** Ends the wait for a server. The edit has been made by then, and its result must say so. */
  signal: AbortSignal;
  /** Takes what a server found after the result had gone. */
  late(text: string): void;
  warn(text: string): void;
}

export async function checkEdit(paths: string[], run: () => Promise<ToolResult>, checking: Checking) {
  const { pool, toolEnv } = checking;
  const served = paths.map((path) => realPath(path)).filter((path) => pool.find(path) && toolEnv.mayQuote(path));
  const textsOf = (files: string[]): Texts => new Map(files.map((path) => [path, sourceOf(path)]));
  const before = textsOf(served);
  const result = await run();
  if (result.status !== "ok") return result;

  const notes = await Promise.all([...new Set(served.map((path) => pool.find(path)!))].map((server) => {
    const after = textsOf(served.filter((path) => pool.find(path) === server));
    return inTime(server, server.use((connection) => newErrors(connection, before, after, toolEnv)), checking);
  }));
  return { ...result, content: [...result.content, ...notes.flatMap((note) => (note ? textPart(note) : []))] };
}

async function inTime(
  server: Server,
  check: Promise<string>,
  { signal, late, warn }: Checking,
): Promise<string | undefined> {
  const start = performance.now();
  const waitMs = server.hasStarted ? WAIT_MS : FIRST_WAIT_MS;
  const found = check.then((text) => {
    server.isSlow = performance.now() - start > waitMs;
    return text;
  }, (error) => {
    warn(messageOf(error));
    return "";
  });
  const text = server.isSlow ? undefined : await within(waitMs, found, signal).catch(() => undefined);
  if (text !== undefined) return text;
  server.isSlow = true;
  found.then((text) => text && late(text));
}

async function newErrors(connection: Connection, before: Texts, after: Texts, toolEnv: ToolEnv): Promise<string> {
  const { problemLine, problemsOf } = await import("./diagnostics.ts");
  const edited = [...after.keys()];
  const others = [...connection.documents.keys()].filter((path) => !after.has(path) && toolEnv.mayQuote(path));
  const [own, bystanders] = [edited.slice(0, MOST_CHECKED), others.slice(-MOST_BYSTANDERS)];
  const problemsIn = (paths: string[]) =>
    Promise.all(paths.map((path) => (connection.documents.has(path) ? problemsOf(connection, path) : [])));
  async function problemsWith(texts: Texts) {
    for (const path of edited) connection.show(path, texts.get(path));
    // In this order, so that a server which pushes has had time for the others.
    return [...await problemsIn(own), ...await problemsIn(bystanders)];
  }
  const [old, now] = [await problemsWith(before), await problemsWith(after)];

  // Where the server did not say what was wrong before, nothing can be blamed on the edit.
  const added = [...own, ...bystanders].flatMap((path, index) =>
    old[index] ? addedErrors([old[index], before.get(path)], [now[index] ?? [], after.get(path)]) : []
  );
  if (added.length === 0) return "";
  const lines = added.slice(0, MOST_SHOWN).map((problem) =>
    problemLine(problem, shownPath(problem.path, toolEnv.place))
  );
  if (added.length > MOST_SHOWN) lines.push(`[${added.length - MOST_SHOWN} more]`);
  return `New errors, from ${connection.spec.id}:\n${lines.join("\n")}`;
}

type Findings = [problems: Problem[], text: string | undefined];

/** An edit moves lines, so an old error is known by its words: first with its line's text, then by them alone. */
function addedErrors(before: Findings, after: Findings): Problem[] {
  const errorsOf = ([problems, text = ""]: Findings) => {
    const lines = text.split("\n");
    return problems.filter(({ severity }) => severity === "error")
      .map((problem) => ({ problem, source: lines[problem.line - 1]?.trim() }));
  };
  const old = errorsOf(before);
  const unmatched = (errors: typeof old, bySource: boolean) =>
    errors.filter(({ problem, source }) => {
      const twin = old.findIndex((each) =>
        each.problem.message === problem.message && (!bySource || each.source === source)
      );
      if (twin >= 0) old.splice(twin, 1);
      return twin < 0;
    });
  return unmatched(unmatched(errorsOf(after), true), false).map(({ problem }) => problem);
}

// Every tool changes files through here: one set of checks, one diff, and all files or none.
import { readFileSync, statSync, unlinkSync } from "node:fs";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Details } from "../../protocol/rows.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { shownPath } from "../paths.ts";
import { refuseMasks } from "../secrets.ts";
import { headOf } from "../text.ts";
import type { ToolEnv } from "../tool-env.ts";
import { ok, type Tool, type ToolResult } from "../tool.ts";
import { bytesOf, fromByteText, isUtf16, toByteText } from "./byte-text.ts";
import { cannot, findFile } from "./find-file.ts";
import { lockingFiles } from "./lock-files.ts";
import { isNotebookPath, parseNotebook } from "./notebook/parse-notebook.ts";
import { IS_STALE, type Knowledge, versionOf, WHOLE_FILE } from "./seen-files.ts";
import { unmasked } from "./unmasked.ts";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_DIFF_CHARS = 200_000;

/** Contents are byte text, and undefined where there is no file. */
export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
  /** Whether `after` takes nothing from `before`. An edit needs no earlier read: the text it matched is its proof. */
  replaces?: boolean;
  mode?: number;
}

/** What a call would do, and what to tell the model once it is done. */
export interface Plan {
  changes: Change[];
  summary: string;
}

/** The byte text of those of a call's files that have unsaved changes in an editor, by path. */
export type Unsaved = ReadonlyMap<string, string>;

/** A file's content as byte text, or undefined when there is no such file. */
export function contentOf(path: string, toolEnv: ToolEnv, unsaved?: Unsaved): string | undefined {
  const stats = findFile("change", path, toolEnv);
  if (stats && stats.size > MAX_FILE_BYTES) throw cannot("change", path, "it is over 64 MiB. Use a command.", toolEnv);
  const content = stats && (unsaved?.get(path) ?? readFileSync(path, "latin1"));
  if (content && isUtf16(content)) {
    throw cannot("change", path, "it is UTF-16, which this tool would damage. Use a command, such as iconv.", toolEnv);
  }
  return content;
}

type Planner<Input> = (input: Input, toolEnv: ToolEnv, unsaved?: Unsaved) => Plan;

/**
 * The `preview` and `run` of a tool that changes files, from the function that plans its changes. A tool that can work
 * on unsaved text names its files in `pathsOf`. Any other is refused a file that has some.
 */
export function changesFiles<Input>(
  plan: Planner<Input>,
  pathsOf = (input: Input, toolEnv: ToolEnv) => plan(input, toolEnv).changes.map(({ path }) => path),
): Pick<Tool<Input>, "preview" | "run"> {
  async function unsavedFor(input: Input, toolEnv: ToolEnv): Promise<Unsaved> {
    const unsaved = new Map<string, string>();
    for (const path of toolEnv.buffers ? pathsOf(input, toolEnv) : []) {
      const content = await toolEnv.buffers?.unsaved(path);
      if (content !== undefined) unsaved.set(path, content);
    }
    return unsaved;
  }

  /** Plans with the secrets that the model's masks stand for, unless that would take one to another file. */
  function planned(input: Input, toolEnv: ToolEnv, unsaved: Unsaved): Plan {
    if (!JSON.stringify(input).includes("[masked:")) return plan(input, toolEnv, unsaved);
    const paths = pathsOf(input, toolEnv);
    const content = paths.map((path) => contentOf(path, toolEnv, unsaved) ?? "").join("\n");
    const real = unmasked(input, fromByteText(content), toolEnv.secrets);
    const result = plan(real.input, toolEnv, unsaved);
    const secrets = real.restored.map(toByteText);
    const spreads = ({ path, before, after, replaces }: Change) =>
      !paths.includes(path)
      || secrets.some((secret) => after?.includes(secret) && (replaces || !before?.includes(secret)));
    if (result.changes.some(spreads)) refuseMasks(JSON.stringify(input), toolEnv.secrets);
    return result;
  }

  return {
    async preview(input, toolEnv) {
      try {
        return (await describe(planned(input, toolEnv, await unsavedFor(input, toolEnv)).changes, toolEnv)).diff;
      } catch {
        return undefined; // Running it will say what is wrong.
      }
    },
    async run(input, { toolEnv }) {
      const change = (unsaved: Unsaved) =>
        lockingFiles(
          pathsOf(input, toolEnv),
          toolEnv.place,
          () => carryOut(planned(input, toolEnv, unsaved), toolEnv, unsaved),
        );
      return await (toolEnv.buffers?.inTurn(async () => change(await unsavedFor(input, toolEnv))) ?? change(new Map()));
    },
  };
}

/** As `changesFiles`, for a tool that loads its planner on first use. `namesOf` gives its files as the input spells them. */
export function changesFilesLazily<Input>(
  namesOf: (input: Input) => string[],
  load: (input: Input) => Promise<Planner<Input>>,
): Pick<Tool<Input>, "preview" | "run"> {
  const loaded = async (input: Input) =>
    changesFiles(await load(input), (given, { place }) => namesOf(given).map((name) => absolutePath(name, place)));
  return {
    preview: async (input, toolEnv) => await (await loaded(input)).preview!(input, toolEnv),
    run: async (input, context) => await (await loaded(input)).run(input, context),
  };
}

async function carryOut({ changes, summary }: Plan, toolEnv: ToolEnv, unsaved: Unsaved): Promise<ToolResult> {
  const known = new Map(changes.map((change) => [change, check(change, toolEnv, unsaved.get(change.path))]));
  const onDisk = changes.filter(({ path }) => !unsaved.has(path));
  const inEditor = changes.filter(({ path }) => unsaved.has(path));
  const notes = [...known.values()].includes("stale") ? [ALSO_CHANGED] : [];
  const undoOnDisk = writeAll(onDisk);
  for (const change of onDisk) remember(change, known.get(change)!, toolEnv);
  if (!await writeInEditor(inEditor, toolEnv, undoOnDisk)) notes.push(NOT_SAVED);
  for (const change of inEditor) remember(change, known.get(change)!, toolEnv, change.after);
  for (const change of changes.filter(({ path }) => /\.(jsonc?|ipynb|ya?ml|toml)$/i.test(path))) {
    const note = await (await import("./syntax-note.ts")).syntaxNote(shownPath(change.path, toolEnv.place), change);
    if (note) notes.push(note);
  }
  return ok([summary, ...notes].join("\n"), await describe(changes, toolEnv));
}

const ALSO_CHANGED = "The file has also changed in other ways since it was read.";
const NOT_SAVED = "The change is in the editor, with the user's own. Commands see neither until the user saves.";

const WHY_NOT_REPLACED: Record<Exclude<Knowledge, "whole">, string> = {
  none: "it has not been read. Read it first, or use Edit.",
  part: "only part of it has been read. Read the rest first, or use Edit.",
  stale: IS_STALE,
};

const UNDECODABLE = toByteText("\ufffd");

/** Throws when a change would lose something that the model has not seen. */
function check({ path, before, after, replaces }: Change, toolEnv: ToolEnv, unsaved: string | undefined): Knowledge {
  if (unsaved !== undefined && (before !== unsaved || after === undefined || !toolEnv.buffers?.isWritable)) {
    throw cannot("change", path, "it has unsaved changes in the editor. Ask the user to save it first.", toolEnv);
  }
  refuseMasks(after ?? "", toolEnv.secrets, before);
  if (!before) return "whole";
  if (after !== undefined && isNotebookPath(path) && !parseNotebook(after) && parseNotebook(before)) {
    throw cannot(
      "change",
      path,
      "it would no longer be a notebook. Use Edit on a cell's text, or NotebookEdit.",
      toolEnv,
    );
  }
  const knowledge = toolEnv.seen.knowledgeOf(path, unsaved);
  if (replaces && knowledge !== "whole") throw cannot("replace", path, WHY_NOT_REPLACED[knowledge], toolEnv);
  if (after === undefined && knowledge === "stale") throw cannot("remove", path, WHY_NOT_REPLACED.stale, toolEnv);
  if (after?.includes(UNDECODABLE) && fromByteText(before).includes("\ufffd") && !before.includes(UNDECODABLE)) {
    throw cannot("change", path, "each \ufffd stands for a byte that is not UTF-8. Use Edit around them.", toolEnv);
  }
  return knowledge;
}

function put(path: string, content: string | undefined, mode?: number): void {
  if (content === undefined) unlinkSync(path);
  else writeFileSafely(path, bytesOf(content), { mode });
}

const unchanged = (cause: unknown) =>
  new MercuryError(`${messageOf(cause)}. No file was changed.`, "command", { cause });

/** Returns what takes the changes back. */
function writeAll(changes: readonly Change[]): () => void {
  const removalsLast = changes.toSorted((a, b) => Number(a.after === undefined) - Number(b.after === undefined));
  const undoings: (() => void)[] = [];
  const undoAll = () => undoings.forEach((undo) => undo());
  try {
    for (const { path, before, after, mode } of removalsLast) {
      if (after === before) continue;
      const oldMode = after === undefined ? modeOf(path) : undefined;
      put(path, after, mode);
      undoings.unshift(() => put(path, before, oldMode));
    }
  } catch (cause) {
    undoAll();
    throw unchanged(cause);
  }
  return undoAll;
}

/** Says whether the editor has saved them all. */
async function writeInEditor(
  changes: readonly Change[],
  { buffers }: ToolEnv,
  undoOnDisk: () => void,
): Promise<boolean> {
  const saved: boolean[] = [];
  try {
    for (const { path, after } of changes) saved.push(await buffers!.write(path, after!));
  } catch (cause) {
    undoOnDisk();
    for (const { path, before } of changes.slice(0, saved.length)) await buffers!.write(path, before!);
    throw unchanged(cause);
  }
  return saved.every(Boolean);
}

/** A file's permission bits. */
export const modeOf = (path: string) => statSync(path).mode & 0o7777;

/** The agent's own change leaves it knowing as much of the file as before, though not by the same line numbers. */
function remember({ path, after }: Change, knowledge: Knowledge, toolEnv: ToolEnv, unsaved?: string): void {
  if (after !== undefined) {
    toolEnv.seen.record(path, knowledge === "whole" ? [WHOLE_FILE] : [], versionOf(path, unsaved));
  }
}

async function describe(changes: readonly Change[], toolEnv: ToolEnv): Promise<Details> {
  const { diffOf } = await import("./diff.ts");
  const shown = (content: string | undefined) => content && toolEnv.mask(fromByteText(content));
  const diffs = changes.map(({ path, before, after }) =>
    diffOf(shownPath(path, toolEnv.place), shown(before), shown(after))
  );
  const diff = diffs.map(({ text }) => text).join("");
  return {
    paths: changes.map(({ path }) => path),
    diff: diff.length > MAX_DIFF_CHARS ? `${headOf(diff, MAX_DIFF_CHARS)}\n\\ The diff is cut here\n` : diff,
    lines_added: diffs.reduce((sum, { added }) => sum + added, 0),
    lines_removed: diffs.reduce((sum, { removed }) => sum + removed, 0),
  };
}

import { statSync } from "node:fs";
import * as v from "valibot";
import type { Effect } from "../../permissions/effects.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";
import { defineTool } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { applyHunks } from "./apply-hunks.ts";
import { toByteText } from "./byte-text.ts";
import { type Change, changesFilesLazily, contentOf, modeOf, type Plan, type Unsaved } from "./changes.ts";
import { cannot, missing } from "./find-file.ts";
import { nearestMatch } from "./nearest-match.ts";
import { isNotebookPath } from "./notebook/parse-notebook.ts";
import { type FilePatch, parsePatch } from "./parse-patch.ts";
import { styledLike } from "./write.ts";

type Input = { patch: string };
type Apply = typeof applyHunks;

const namesIn = ({ patch }: Input) => parsePatch(patch).flatMap(({ path, moveTo }) => moveTo ? [path, moveTo] : [path]);

export const applyPatch = defineTool({
  ...TRAITS.ApplyPatch,
  description: `Change several files at once: all of them or none. Give hunks in file order, with 3 lines of context.
*** Begin Patch
*** Add File: path
+line
*** Update File: path
*** Move to: optional new path
@@ optional line above the hunk
 context
-old
+new
*** Delete File: path
*** End Patch`,
  input: v.object({ patch: v.string() }),
  effects: ({ patch }, toolEnv) => parsePatch(patch).flatMap((file) => effectsOf(file, toolEnv)),
  ...changesFilesLazily<Input>(namesIn, async (input) => {
    const forNotebooks = namesIn(input).some(isNotebookPath)
      ? (await import("./notebook/patch-sources.ts")).patchNotebook
      : applyHunks;
    return ({ patch }, toolEnv, unsaved) => planPatch(patch, forNotebooks, toolEnv, unsaved);
  }),
});

function effectsOf({ action, path: name, moveTo }: FilePatch, { place }: ToolEnv): Effect[] {
  const path = absolutePath(name, place);
  if (!moveTo) return [{ kind: "write", path, how: action === "Delete" ? "delete" : "change" }];
  // A move carries the content to a place where other rules may let it be read.
  return [
    { kind: "read", path, reach: "file" },
    { kind: "write", path, how: "delete" },
    { kind: "write", path: absolutePath(moveTo, place), how: "change" },
  ];
}

function planPatch(patch: string, forNotebooks: Apply, toolEnv: ToolEnv, unsaved?: Unsaved): Plan {
  const byPath = new Map<string, Change>();
  const pathsByIdentity = new Map<string, string>();
  const changeAt = (name: string) => {
    const path = absolutePath(name, toolEnv.place);
    if (!byPath.has(path)) {
      const before = contentOf(path, toolEnv, unsaved);
      if (before !== undefined) refuseAlias(path, pathsByIdentity, toolEnv);
      byPath.set(path, { path, before, after: before });
    }
    return byPath.get(path)!;
  };
  for (const file of parsePatch(patch)) {
    planFile(file, isNotebookPath(file.path) ? forNotebooks : applyHunks, changeAt, toolEnv);
  }

  const changes = [...byPath.values()].filter(({ before, after }) => before !== after);
  const lines = changes.map((change) => `${verbOf(change)} ${shownPath(change.path, toolEnv.place)}.`);
  return { changes, summary: lines.join("\n") || "The patch changes nothing." };
}

/** Through links, or on a disk that ignores case, the second change to one file would undo the first. */
function refuseAlias(path: string, pathsByIdentity: Map<string, string>, toolEnv: ToolEnv): void {
  const { dev, ino } = statSync(path, { bigint: true });
  const alias = pathsByIdentity.get(`${dev} ${ino}`);
  if (alias === undefined) return void pathsByIdentity.set(`${dev} ${ino}`, path);
  const reason = `it is the same file as "${shownPath(alias, toolEnv.place)}". Use one name, or rename it with mv.`;
  throw cannot("patch", path, reason, toolEnv);
}

function planFile(
  { action, path, moveTo, hunks }: FilePatch,
  apply: Apply,
  changeAt: (name: string) => Change,
  toolEnv: ToolEnv,
): void {
  const change = changeAt(path);
  const content = change.after;
  if (action === "Add") {
    const added = hunks.flatMap((hunk) => hunk.lines).map(({ text }) => `${text}\n`).join("");
    change.after = styledLike(change.before, toByteText(added));
    change.replaces = true;
    return;
  }
  if (content === undefined) throw missing("patch", change.path, toolEnv);
  change.after = action === "Delete" ? undefined : apply(content, hunks, (text) => {
    const reason = "a hunk's lines are not in it, or the hunks are out of order. No file was changed.";
    return cannot("patch", change.path, `${reason} ${nearestMatch(change.path, content, text, toolEnv)}`, toolEnv);
  });

  const target = moveTo === undefined ? change : changeAt(moveTo);
  if (target === change) return;
  if (target.after !== undefined) {
    throw cannot("move to", target.path, "it exists. Delete it first, or use mv.", toolEnv);
  }
  target.after = change.after;
  target.mode = change.before === undefined ? change.mode : modeOf(change.path);
  change.after = undefined;
}

function verbOf({ before, after }: Change): string {
  if (before === undefined) return "Created";
  return after === undefined ? "Deleted" : "Edited";
}

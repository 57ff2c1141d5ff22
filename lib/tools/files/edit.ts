import * as v from "valibot";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";
import { defineTool } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { toByteText } from "./byte-text.ts";
import { changesFiles, contentOf, type Plan, type Unsaved } from "./changes.ts";
import { cannot, missing } from "./find-file.ts";
import { looseSplice } from "./loose-splice.ts";
import { nearestMatch } from "./nearest-match.ts";
import { applySplices, findSplices, type Splice, withoutOverlaps } from "./splice.ts";

const MAX_LISTED_LINES = 10;

const input = v.object({
  file_path: v.string(),
  old_string: v.string(),
  new_string: v.string(),
  replace_all: v.optional(v.boolean()),
});

export const edit = defineTool({
  ...TRAITS.Edit,
  description: "Replace exact text in a file. old_string must match once, unless replace_all is set. "
    + "Copy its whitespace exactly, without Read's line numbers.",
  input,
  effects: ({ file_path }, { place }) => [{ kind: "write", path: absolutePath(file_path, place), how: "change" }],
  ...changesFiles(planEdit, ({ file_path }, { place }) => [absolutePath(file_path, place)]),
});

function planEdit(
  { file_path, old_string, new_string, replace_all }: v.InferOutput<typeof input>,
  toolEnv: ToolEnv,
  unsaved?: Unsaved,
): Plan {
  const path = absolutePath(file_path, toolEnv.place);
  const name = shownPath(path, toolEnv.place);
  const refusal = (reason: string) => cannot("edit", path, reason, toolEnv);
  const before = contentOf(path, toolEnv, unsaved);
  if (old_string === "") {
    if (before) throw refusal("old_string is empty. To insert, quote the text beside the place and repeat it.");
    return { changes: [{ path, before, after: toByteText(new_string) }], summary: `Created ${name}.` };
  }
  if (before === undefined) throw missing("edit", path, toolEnv);

  const [old, replacement] = [toByteText(old_string), toByteText(new_string)];
  const exact = findSplices(before, old, replacement);
  const loose = exact.length === 0 && toolEnv.mayRead(path) ? looseSplice(before, old, replacement) : undefined;
  const found = loose ? [loose] : exact;
  if (found.length === 0) throw refusal(`old_string is not in it. ${nearestMatch(path, before, old_string, toolEnv)}`);
  if (found.length > 1 && !replace_all) {
    throw refusal(
      `old_string matches ${found.length} places, at ${lineList(before, found)}. `
        + "Add neighbouring lines to pick one, or set replace_all.",
    );
  }
  const splices = withoutOverlaps(found);
  const after = applySplices(before, splices);
  if (after === before) throw refusal("new_string is the same as the text that it would replace.");
  const how = loose ? " old_string matched only when whitespace was ignored, and the file's indentation was kept." : "";
  return { changes: [{ path, before, after }], summary: `Edited ${name} at ${lineList(before, splices)}.${how}` };
}

function lineList(content: string, splices: readonly Splice[]): string {
  let line = 1;
  const lines = splices.slice(0, MAX_LISTED_LINES).map(({ start }, index) => {
    return line += content.slice(splices[index - 1]?.start ?? 0, start).split("\n").length - 1;
  });
  const more = splices.length > lines.length ? ` and ${splices.length - lines.length} more` : "";
  return `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}${more}`;
}

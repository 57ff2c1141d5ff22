import * as v from "valibot";
import { MercuryError } from "../../protocol/errors.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";
import { defineTool, type Tool } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { toByteText } from "./byte-text.ts";
import { changesFilesLazily, contentOf, type Plan, type Unsaved } from "./changes.ts";
import { cannot, missing } from "./find-file.ts";
import { isNotebookPath } from "./notebook/parse-notebook.ts";
import { insertText, Miss, type Replacement, replaceText } from "./replace-text.ts";
import { IS_STALE } from "./seen-files.ts";

const replacement = v.object({ old_string: v.string(), new_string: v.string(), replace_all: v.optional(v.boolean()) });
const input = v.object({
  file_path: v.string(),
  ...v.partial(replacement).entries,
  edits: v.optional(v.array(replacement)),
  insert_line: v.optional(v.number()),
});
type Input = v.InferOutput<typeof input>;

export const edit = defineTool({
  ...TRAITS.Edit,
  description: "Replace exact text in a file. old_string must match once, unless replace_all is set. "
    + "Copy it without Read's line numbers. edits: several, all or none.",
  input,
  effects: ({ file_path }, { place }) => [{ kind: "write", path: absolutePath(file_path, place), how: "change" }],
  ...changesFilesLazily<Input>(({ file_path }) => [file_path], async ({ file_path }) => {
    const replace = isNotebookPath(file_path)
      ? (await import("./notebook/edit-sources.ts")).replaceInNotebook
      : replaceText;
    return (input, toolEnv, unsaved) => planEdit(replace, input, toolEnv, unsaved);
  }),
});

/** The same tool for a lean session, where the model is told only of one change at a time. */
export const leanEdit: Tool = {
  ...edit,
  shortForm: {
    description:
      "Replace exact text in a file. old_string must match once, unless replace_all is set. Omit Read's line numbers.",
    schema: {
      type: "object",
      properties: {
        file_path: { type: "string" },
        old_string: { type: "string" },
        new_string: { type: "string" },
        replace_all: { type: "boolean" },
      },
      required: ["file_path", "old_string", "new_string"],
    },
  },
};

/** Some models fill in every field, and leave empty those of the form that they do not mean. */
function replacementsOf({ new_string, replace_all, edits = [], ...input }: Input): Replacement[] {
  const old_string = input.old_string ?? (input.insert_line === undefined ? undefined : "");
  if (edits.length > 0 && !old_string && !new_string) return edits.map((each) => ({ replace_all, ...each }));
  if (edits.length > 0) throw new MercuryError("it has both old_string and edits. Put every change in edits.");
  if (old_string !== undefined && new_string !== undefined) return [{ old_string, new_string, replace_all }];
  throw new MercuryError(`${old_string === undefined ? "old_string" : "new_string"} is missing.`);
}

function planEdit(replace: typeof replaceText, input: Input, toolEnv: ToolEnv, unsaved?: Unsaved): Plan {
  const path = absolutePath(input.file_path, toolEnv.place);
  const before = contentOf(path, toolEnv, unsaved);
  function explained<Value>(work: () => Value, lead = ""): Value {
    try {
      return work();
    } catch (error) {
      throw error instanceof MercuryError ? cannot("edit", path, lead + error.message, toolEnv, error) : error;
    }
  }
  const name = shownPath(path, toolEnv.place);
  const { insert_line: line, old_string, new_string } = input;
  if (before && line !== undefined && !old_string && new_string && !input.edits?.length) {
    const { after, where } = explained(() => {
      if (isNotebookPath(path)) throw new MercuryError("a notebook has no line numbers. Use NotebookEdit.");
      if (!Number.isInteger(line) || line < 0) throw new MercuryError("insert_line is not a line's number, or 0.");
      // A line's number, unlike its text, does not show that the file is as the model saw it.
      if (toolEnv.seen.knowledgeOf(path, unsaved?.get(path)) === "stale") throw new MercuryError(IS_STALE);
      return insertText(before, line, new_string);
    });
    return { changes: [{ path, before, after }], summary: `Edited ${name} at ${where}.` };
  }
  const replacements = explained(() => replacementsOf(input));
  const creates = !before && replacements[0]!.old_string === "";
  if (before === undefined && !creates) throw missing("edit", path, toolEnv);

  let after = creates ? toByteText(replacements[0]!.new_string) : before!;
  const places: string[] = [];
  const notes = new Set<string>();
  for (const [index, each] of [...replacements.entries()].slice(creates ? 1 : 0)) {
    const lead = replacements.length > 1 ? `none of the edits was made. In number ${index + 1}, ` : "";
    const made = explained(() => {
      if (each.old_string !== "") return replace(after, each, { path, toolEnv });
      throw new Miss("empty", "To insert, quote the text beside the place and repeat it.");
    }, lead);
    after = made.after;
    places.push(made.where);
    notes.add(made.note);
  }
  const summary = creates
    ? `Created ${name}.`
    : `Edited ${name} at ${places.join("; ")}.${[...notes].join("")}`;
  return { changes: [{ path, before, after }], summary };
}

import { absolutePath } from "../../../workspace/absolute-path.ts";
import { defineTool } from "../../tool.ts";
import { TRAITS } from "../../traits.ts";
import { changesFilesLazily } from "../changes.ts";
import { type CellChange, cellChange } from "./cell-change.ts";

export const notebookEdit = defineTool({
  ...TRAITS.NotebookEdit,
  description: "Replace, insert or delete a cell of a Jupyter notebook (.ipynb). cell_id is a cell's id or its number, "
    + "as Read shows them. insert puts a cell after that one, or first when there is none, and creates a notebook that "
    + "does not exist. For a part of a cell's text, use Edit.",
  input: cellChange,
  deferred: true,
  effects: ({ file_path }, { place }) => [{ kind: "write", path: absolutePath(file_path, place), how: "change" }],
  ...changesFilesLazily<CellChange>(
    ({ file_path }) => [file_path],
    async () => (await import("./plan-cell-change.ts")).planCellChange,
  ),
});

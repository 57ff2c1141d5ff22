import { counted } from "../../../protocol/words.ts";
import { absolutePath } from "../../../workspace/absolute-path.ts";
import { shownPath } from "../../paths.ts";
import type { ToolEnv } from "../../tool-env.ts";
import { contentOf, type Plan, type Unsaved } from "../changes.ts";
import { cannot, missing } from "../find-file.ts";
import { IS_STALE } from "../seen-files.ts";
import type { CellChange } from "./cell-change.ts";
import { OLD_OUTPUT } from "./edit-sources.ts";
import { type Cell, isNotebookPath, joined, linesOf, type Notebook, parseNotebook } from "./parse-notebook.ts";
import { withCellInserted, withCellReplaced, withoutCell, withSources } from "./splice-cells.ts";

const EMPTY = `${JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }, undefined, 1)}\n`;

/** With its fields in Jupyter's order, so that the next save moves none. */
function cellOf(cell_type: string, source: string, { id, metadata = {}, attachments }: Partial<Cell>): Cell {
  return cell_type === "code"
    ? { cell_type, execution_count: null, id, metadata, outputs: [], source: linesOf(source) }
    : { attachments, cell_type, id, metadata, source: linesOf(source) };
}

/** Cells must have an id from format 4.5 on, and may have none before it. */
const newId = ({ nbformat_minor }: Notebook) =>
  Number(nbformat_minor) >= 5 ? crypto.randomUUID().slice(0, 8) : undefined;

export function planCellChange(change: CellChange, toolEnv: ToolEnv, unsaved?: Unsaved): Plan {
  const { edit_mode: mode, cell_id: named = 0, cell_type: type, new_source: source } = change;
  const path = absolutePath(change.file_path, toolEnv.place);
  const name = shownPath(path, toolEnv.place);
  const refusal = (reason: string) => cannot("edit", path, reason, toolEnv);
  const before = contentOf(path, toolEnv, unsaved);
  if (before === undefined && (mode !== "insert" || !isNotebookPath(path))) throw missing("edit", path, toolEnv);
  const content = before || EMPTY;
  const notebook = parseNotebook(content);
  if (!notebook) throw refusal("it is not a notebook of format 4, or its JSON is broken. Use Edit.");
  const plan = (after: string, summary: string): Plan => ({ changes: [{ path, before, after }], summary });

  const { cells } = notebook;
  const number = cells.findIndex(({ id }) => id === named) + 1 || Number(named);
  const cell = cells[number - 1];
  if (!cell && !(mode === "insert" && number === 0)) {
    const given = change.cell_id === undefined ? "cell_id is missing" : `there is no cell ${JSON.stringify(named)}`;
    throw refusal(`${given}. Give the id or the number of one of its ${counted(cells.length, "cell")}.`);
  }
  if (mode === "insert" || !cell) {
    if (source === undefined) throw refusal("insert needs new_source.");
    const added = cellOf(type ?? "code", source, { id: newId(notebook) });
    const id = added.id ? ` (id ${added.id})` : "";
    const moved = number < cells.length ? " The numbers of later cells are one higher." : "";
    return plan(withCellInserted(content, number, added), `Added cell ${number + 1}${id} to ${name}.${moved}`);
  }

  // Unlike an Edit, these quote nothing of what they take away.
  const knowledge = toolEnv.seen.knowledgeOf(path, unsaved?.get(path));
  if (knowledge === "none") throw refusal("it has not been read. Read it first.");
  if (knowledge === "stale") throw refusal(IS_STALE);
  if (mode === "delete") {
    const moved = number < cells.length ? " The numbers of later cells are one lower." : "";
    return plan(withoutCell(content, number - 1), `Deleted cell ${number} of ${name}.${moved}`);
  }
  if (type && type !== cell.cell_type) {
    const after = withCellReplaced(content, number - 1, cellOf(type, source ?? joined(cell.source), cell));
    return plan(after, `Made cell ${number} of ${name} a ${type} cell.`);
  }
  if (source === undefined) throw refusal("replace needs new_source.");
  const note = Object(cell.outputs).length > 0 ? OLD_OUTPUT : "";
  return plan(withSources(content, new Map([[number - 1, source]])), `Replaced cell ${number} of ${name}.${note}`);
}

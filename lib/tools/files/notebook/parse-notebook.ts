import { attempt } from "../../../protocol/errors.ts";
import { isJsonObject, type JsonObject } from "../../../protocol/messages.ts";
import { fromByteText } from "../byte-text.ts";

export interface Cell extends JsonObject {
  cell_type: string;
}

export interface Notebook extends JsonObject {
  cells: Cell[];
}

/** The notebook in some byte text, if it holds one of format 4. */
export function parseNotebook(content: string): Notebook | undefined {
  const root = attempt(() => JSON.parse(fromByteText(content)));
  const isCell = (cell: unknown) => isJsonObject(cell) && typeof cell.cell_type === "string";
  return Array.isArray(root?.cells) && root.cells.every(isCell) ? root : undefined;
}

/** A notebook keeps a text whole, or as a list of lines. */
export const joined = (text: unknown): string => (Array.isArray(text) ? text.join("") : String(text ?? ""));

export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isNotebookPath = (path: string) => /\.ipynb$/i.test(path);

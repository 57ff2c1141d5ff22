// Changes to a notebook's cells, as splices of its bytes: whatever is not touched stays as it was written.
// All contents here are byte text, and hold a notebook.
import { type JsoncNode, jsoncParser } from "../../../runtime/jsonc-parser.ts";
import { BOM, lineEndingAt, toByteText } from "../byte-text.ts";
import { applySplices, type Splice } from "../splice.ts";
import { type Cell, linesOf } from "./parse-notebook.ts";

const endOf = ({ offset, length }: JsoncNode) => offset + length;
const spliceOver = (node: JsoncNode, text: string): Splice => ({ start: node.offset, end: endOf(node), text });

function cellList(content: string): { list: JsoncNode; cells: JsoncNode[] } {
  const { findNodeAtLocation, parseTree } = jsoncParser();
  const list = findNodeAtLocation(parseTree(content.replace(new RegExp(`^${BOM}`), "   "))!, ["cells"])!;
  return { list, cells: list.children ?? [] };
}

/** The line break and indentation that a line has, and one more level of it. Both are empty in a file of one line. */
function layoutAt(content: string, position: number): { margin: string; step: string } {
  const step = /^[^\n]*\{\r?\n([ \t]+)"/.exec(content)?.[1] ?? "";
  const indent = /^[ \t]*/.exec(content.slice(content.lastIndexOf("\n", position) + 1, position))![0];
  return { margin: step && lineEndingAt(content, position) + indent, step };
}

const written = (value: unknown, { margin, step }: { margin: string; step: string }) =>
  toByteText(JSON.stringify(value, undefined, step)).replaceAll("\n", margin);

/** With new sources for some cells, by index. */
export function withSources(content: string, sources: ReadonlyMap<number, string>): string {
  const splices = cellList(content).cells.flatMap((cell, index) => {
    const source = sources.get(index);
    if (source === undefined) return [];
    const node = jsoncParser().findNodeAtLocation(cell, ["source"]);
    if (!node) {
      return { start: cell.offset + 1, end: cell.offset + 1, text: toByteText(`"source":${JSON.stringify(source)},`) };
    }
    return spliceOver(node, written(node.type === "string" ? source : linesOf(source), layoutAt(content, node.offset)));
  });
  return applySplices(content, splices);
}

export function withCellReplaced(content: string, index: number, cell: Cell): string {
  const node = cellList(content).cells[index]!;
  return applySplices(content, [spliceOver(node, written(cell, layoutAt(content, node.offset)))]);
}

export function withCellInserted(content: string, index: number, cell: Cell): string {
  const { list, cells } = cellList(content);
  const outer = layoutAt(content, list.offset);
  if (cells.length === 0) return applySplices(content, [spliceOver(list, written([cell], outer))]);
  const layout = { ...outer, margin: outer.margin + outer.step };
  const next = cells[index];
  const start = next ? next.offset : endOf(cells.at(-1)!);
  const text = next ? `${written(cell, layout)},${layout.margin}` : `,${layout.margin}${written(cell, layout)}`;
  return applySplices(content, [{ start, end: start, text }]);
}

export function withoutCell(content: string, index: number): string {
  const { list, cells } = cellList(content);
  const [previous, cell, next] = [cells[index - 1], cells[index]!, cells[index + 1]];
  if (next) return applySplices(content, [{ start: cell.offset, end: next.offset, text: "" }]);
  return applySplices(content, [
    previous ? { start: endOf(previous), end: endOf(cell), text: "" } : spliceOver(list, "[]"),
  ]);
}

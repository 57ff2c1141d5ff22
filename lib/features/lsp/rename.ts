// Turns a server's answer to a rename into changes of bytes.
import type * as lsp from "vscode-languageserver-protocol";
import { MercuryError } from "../../protocol/errors.ts";
import { sleep } from "../../protocol/waiting.ts";
import { counted } from "../../protocol/words.ts";
import { BOM, fromByteText, lineEndingAt, toByteText } from "../../tools/files/byte-text.ts";
import { type Change, contentOf, type Plan } from "../../tools/files/changes.ts";
import { cannot } from "../../tools/files/find-file.ts";
import { applySplices, type Splice, withoutOverlaps } from "../../tools/files/splice.ts";
import { shownPath } from "../../tools/paths.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { type Connection, pathOf } from "./connection.ts";
import { findSymbol } from "./find-symbol.ts";
import type { RenameInput } from "./inputs.ts";
import type { Pool } from "./pool.ts";
import type { Spot } from "./spot.ts";

const MOST_NAMED = 30;
const RETRIES = 6;
const RETRY_MS = 500;

/** Asks the server, and writes nothing. */
export async function planRename(
  input: RenameInput,
  pool: Pool,
  toolEnv: ToolEnv,
  signal?: AbortSignal,
): Promise<Plan> {
  const { newName } = input;
  const spot = await findSymbol(input, pool, toolEnv, signal);
  const { path, text, word } = spot;
  const refusal = (reason: string) => new MercuryError(`Cannot rename "${word}": ${reason}`);
  const server = pool.require(path);
  const { edits, passedOver } = await server.ask(async (connection) => {
    await server.openHolders(word, connection);
    connection.show(path, text);
    return await askFor(newName, spot, connection);
  }, signal);

  if (!edits) throw refusal("it would also create, move or delete a file. Use Edit and a command.");
  if (edits.size === 0) throw refusal("the server finds nothing there that it can rename.");
  const paths = [...edits.keys()].sort();
  if (!paths.every(toolEnv.mayQuote)) throw refusal("it is also used in a file that may not be read.");
  const changes = paths.map((each) => changeOf(each, edits.get(each)!, word, toolEnv));
  const named = paths.slice(0, MOST_NAMED).map((each) =>
    `${shownPath(each, toolEnv.place)} (${edits.get(each)!.length})`
  );
  const list = [...named, ...paths.length > MOST_NAMED ? ["and others"] : []].join(", ");
  const summary = `Renamed ${word} to ${newName} in ${counted(paths.length, "file")}: ${list}.`;
  const left = passedOver.filter(toolEnv.mayRead).slice(0, MOST_NAMED).map((each) => shownPath(each, toolEnv.place));
  const note = left.length > 0
    ? `\nThe server left these as they were, though they refer to it: ${left.join(", ")}`
    : "";
  return { changes, summary: summary + note };
}

/** The server's edits, and the files in which it finds references and yet changes nothing. */
async function askFor(newName: string, { params }: Spot, connection: Connection) {
  const { capabilities, spec } = connection;
  const search = { ...params, context: { includeDeclaration: true } };
  const references = capabilities.referencesProvider
    ? await connection.request<lsp.Location[]>("textDocument/references", search)
    : [];
  const referring = [...new Set(references?.map(({ uri }) => uri))].flatMap((uri) => pathOf(uri) ?? []);
  for (let retries = spec.adoptsLate ? RETRIES : 0;; retries--) {
    const answer = await connection.request<lsp.WorkspaceEdit>("textDocument/rename", { ...params, newName });
    const edits = editsByFile(answer ?? {});
    const passedOver = referring.filter((path) => !edits?.has(path));
    if (passedOver.length === 0 || retries === 0) return { edits, passedOver };
    await sleep(RETRY_MS);
  }
}

/** Undefined when the answer holds more than edits of files. */
function editsByFile({ changes = {}, documentChanges }: lsp.WorkspaceEdit): Map<string, lsp.TextEdit[]> | undefined {
  const entries = documentChanges?.map((change): [string, lsp.TextEdit[]] =>
    "edits" in change ? [change.textDocument.uri, change.edits as lsp.TextEdit[]] : ["", []]
  );
  const files = new Map<string, lsp.TextEdit[]>();
  for (const [uri, edits] of entries ?? Object.entries(changes)) {
    const path = pathOf(uri);
    if (!path) return undefined;
    if (edits.length > 0) files.set(path, [...files.get(path) ?? [], ...edits]);
  }
  return files;
}

function changeOf(path: string, edits: lsp.TextEdit[], oldName: string, toolEnv: ToolEnv): Change {
  const before = contentOf(path, toolEnv);
  const splices = before && splicesOf(before, edits, oldName);
  if (splices) return { path, before, after: applySplices(before, splices) };
  throw cannot("rename in", path, "the server's edits do not fit its text. No file was changed; use Edit.", toolEnv);
}

/** Undefined when an edit falls on something other than the old name, as it does if the server's copy is stale. */
export function splicesOf(content: string, edits: lsp.TextEdit[], oldName: string): Splice[] | undefined {
  const breaks = [...content.matchAll(/\r\n|\r|\n/g)];
  const starts = [content.startsWith(BOM) ? BOM.length : 0, ...breaks.map((found) => found.index + found[0].length)];
  function offsetOf({ line, character }: lsp.Position): number {
    const start = starts[line] ?? content.length;
    const bytes = content.slice(start, breaks[line]?.index);
    const head = toByteText(fromByteText(bytes).slice(0, character));
    return bytes.startsWith(head) ? start + head.length : NaN;
  }
  const name = toByteText(oldName);
  const distinct = new Map(edits.map((edit) => [JSON.stringify([edit.range, edit.newText]), edit]));
  const splices = [...distinct.values()].map(({ range, newText }) => {
    const [start, end] = [offsetOf(range.start), offsetOf(range.end)];
    const old = content.slice(start, end);
    const isInsertion = range.start.line === range.end.line && range.start.character === range.end.character;
    const fits = start <= end && (isInsertion || old.includes(name) || (old !== "" && name.includes(old)));
    return { start, end, fits, text: toByteText(newText).replace(/\r?\n/g, () => lineEndingAt(content, start)) };
  }).sort((a, b) => a.start - b.start);
  return splices.every(({ fits }) => fits) && withoutOverlaps(splices).length === splices.length ? splices : undefined;
}

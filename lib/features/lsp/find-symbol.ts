// The place that a call means, from a column or from a symbol's name.
import type * as lsp from "vscode-languageserver-protocol";
import { MercuryError } from "../../protocol/errors.ts";
import { cannot } from "../../tools/files/find-file.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { type Connection, pathOf, uriOf } from "./connection.ts";
import type { Pool } from "./pool.ts";
import { LINE_BREAK, type Source, sourceAt, type Spot } from "./spot.ts";

const NAME = /[\p{L}\p{M}\p{N}_$]+/gu;
const MOST_ASKED = 200;
const MOST_LISTED = 20;

/** Lines and characters count from 1. */
interface Where {
  file_path?: string;
  symbol?: string;
  line?: number;
  character?: number;
}

function spotsIn(source: Source, lines: string[], first: number): Spot[] {
  const textDocument = { uri: uriOf(source.path) };
  return lines.flatMap((text, index) =>
    [...text.matchAll(NAME)].map(({ 0: word, index: character }) => (
      { ...source, word, params: { textDocument, position: { line: first + index, character } } }
    ))
  );
}

const placeOf = ({ params: { position } }: Spot) => `${position.line + 1}:${position.character + 1}`;

/** One spot for each thing that these names stand for. A name in a comment or a string stands for none. */
async function distinct(spots: Spot[], connection: Connection): Promise<Spot[]> {
  if (!connection.capabilities.definitionProvider) return spots;
  const meanings = new Map<string, Spot>();
  for (const spot of spots.slice(0, MOST_ASKED)) {
    const found = [await connection.request<lsp.Definition>("textDocument/definition", spot.params) ?? []].flat();
    const places = found.map(({ uri, range: { start } }) => `${pathOf(uri)} ${start.line + 1}:${start.character + 1}`);
    const meaning = places.sort().join();
    const isDeclaration = places.includes(`${spot.path} ${placeOf(spot)}`);
    if (meaning && (isDeclaration || !meanings.has(meaning))) meanings.set(meaning, spot);
  }
  return meanings.size > 0 ? [...meanings.values()] : spots;
}

export async function findSymbol(where: Where, pool: Pool, toolEnv: ToolEnv, signal?: AbortSignal): Promise<Spot> {
  const { line, character } = where;
  const source = sourceAt(where.file_path, toolEnv);
  // Of `Shape.area()`, the name is the last.
  const symbol = where.symbol?.replace(/\(.*/s, "").match(NAME)?.at(-1);
  if (!symbol && !(line && character)) {
    throw new MercuryError("This operation needs symbol, or else line and character, both from 1.");
  }
  const lines = source.text.split(LINE_BREAK);
  if (line && line > lines.length) throw cannot("analyse", source.path, `it has no line ${line}.`, toolEnv);
  const names = line ? spotsIn(source, [lines[line - 1]!], line - 1) : spotsIn(source, lines, 0);
  const spots = names.filter(({ word }) => word === (symbol ?? word));
  const pointed = line && character
    && spots.find(({ word, params: { position } }) =>
      position.character < character && character <= position.character + word.length + 1
    );
  if (pointed) return pointed;

  if (!symbol) {
    const starts = names.slice(0, MOST_LISTED).map(({ word, params }) => `${word} at ${params.position.character + 1}`);
    throw new MercuryError(`There is no name at ${line}:${character}. That line has ${starts.join(", ") || "none"}.`);
  }
  if (spots.length === 0) {
    const others = spotsIn(source, lines, 0).filter(({ word }) => word === symbol).slice(0, MOST_LISTED).map(placeOf);
    const reason = others.length > 0
      ? `"${symbol}" is not on line ${line}, but at ${others.join(", ")}.`
      : `"${symbol}" is not in it. Find its file with workspaceSymbol or Grep.`;
    throw cannot("analyse", source.path, reason, toolEnv);
  }
  // In `from "./area"` the word is a file's name, which has a definition too.
  const inCode = spots.filter(({ params: { position } }) =>
    !/["'/]/.test(lines[position.line]![position.character - 1] ?? "")
  );
  const candidates = inCode.length > 0 ? inCode : spots;
  const meant = candidates.length === 1 ? candidates : await pool.require(source.path).ask((connection) => {
    connection.show(source.path, source.text);
    return distinct(candidates, connection);
  }, signal);
  if (meant.length === 1) return meant[0]!;
  const places = meant.slice(0, MOST_LISTED).map(placeOf).join(", ");
  throw new MercuryError(
    `"${symbol}" may mean several things, at ${places}. Add ${line ? "character" : "line"} to pick one.`,
  );
}

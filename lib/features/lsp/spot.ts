import type * as lsp from "vscode-languageserver-protocol";
import { MercuryError } from "../../protocol/errors.ts";
import { cannot, findFile, missing } from "../../tools/files/find-file.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { realPath } from "../../workspace/real-path.ts";
import { uriOf } from "./connection.ts";
import { sourceOf } from "./server.ts";

export const LINE_BREAK = /\r\n|\r|\n/;

export interface Source {
  /** A real path. */
  path: string;
  text: string;
}

/** A place in a source file, and the name that is written there. */
export interface Spot extends Source {
  word: string;
  params: lsp.TextDocumentPositionParams;
}

/** The file that a call names. */
export function sourceAt(file_path: string | undefined, toolEnv: ToolEnv): Source {
  if (file_path === undefined) throw new MercuryError("This operation needs file_path.");
  const path = absolutePath(file_path, toolEnv.place);
  if (!findFile("analyse", path, toolEnv)) throw missing("analyse", path, toolEnv);
  const text = sourceOf(path);
  if (text === undefined) throw cannot("analyse", path, "it is over 2 MiB, or cannot be read. Use Grep.", toolEnv);
  return { path: realPath(path), text };
}

/** Lines and characters count from 1. */
export function spotAt(input: { file_path?: string; line?: number; character?: number }, toolEnv: ToolEnv): Spot {
  const { line, character } = input;
  const source = sourceAt(input.file_path, toolEnv);
  if (!line || !character) throw new MercuryError("This operation needs line and character, both from 1.");
  const written = source.text.split(LINE_BREAK)[line - 1];
  if (written === undefined) throw cannot("analyse", source.path, `it has no line ${line}.`, toolEnv);
  const names = [...written.matchAll(/[\p{L}\p{M}\p{N}_$]+/gu)];
  const name = names.find((found) => found.index < character && character <= found.index + found[0].length + 1);
  if (!name) {
    const starts = names.slice(0, 20).map((found) => `${found[0]} at ${found.index + 1}`).join(", ") || "none";
    throw new MercuryError(`There is no name at ${line}:${character}. That line has ${starts}.`);
  }
  const position = { line: line - 1, character: character - 1 };
  return { ...source, word: name[0], params: { textDocument: { uri: uriOf(source.path) }, position } };
}

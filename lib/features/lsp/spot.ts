import type * as lsp from "vscode-languageserver-protocol";
import { MercuryError } from "../../protocol/errors.ts";
import { cannot, findFile, missing } from "../../tools/files/find-file.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { realPath } from "../../workspace/real-path.ts";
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

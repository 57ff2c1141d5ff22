import { askUser } from "./ask-user.ts";
import { edit, leanEdit } from "./files/edit.ts";
import { notebookEdit } from "./files/notebook/notebook-edit.ts";
import { applyPatch } from "./files/patch.ts";
import { read } from "./files/read.ts";
import { write } from "./files/write.ts";
import { glob } from "./search/glob.ts";
import { grep } from "./search/grep.ts";
import { bash, bashFor } from "./shell/bash.ts";
import { todoWrite } from "./todos.ts";
import type { Tool } from "./tool.ts";

/** Every tool that needs nothing but a tool environment. */
export const BUILTIN_TOOLS: Tool[] = [
  bash,
  read,
  edit,
  write,
  applyPatch,
  notebookEdit,
  glob,
  grep,
  todoWrite,
  askUser,
];

/** For a model that was not trained to edit by patch. */
const patchOnRequest: Tool = { ...applyPatch, deferred: true };

/** Those that a session offers. It `editsFreely` when it has both Edit and Write, so that no rarer tool is a way round. */
export function builtinTools(
  session: { lean: boolean; sandboxed: boolean; editsByPatch: boolean; editsFreely?: boolean },
): Tool[] {
  const basic = [
    bashFor({ sandboxed: session.sandboxed, background: !session.lean }),
    read,
    session.lean ? leanEdit : edit,
    write,
  ];
  if (session.lean) return basic;
  const patching = session.editsByPatch ? [applyPatch] : session.editsFreely ? [patchOnRequest] : [];
  const notebooks = session.editsFreely ? [notebookEdit] : [];
  return [...basic, ...patching, ...notebooks, glob, grep, todoWrite, askUser];
}

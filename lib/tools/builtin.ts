import { askUser } from "./ask-user.ts";
import { edit } from "./files/edit.ts";
import { applyPatch } from "./files/patch.ts";
import { read } from "./files/read.ts";
import { write } from "./files/write.ts";
import { glob } from "./search/glob.ts";
import { grep } from "./search/grep.ts";
import { bash, bashFor } from "./shell/bash.ts";
import { todoWrite } from "./todos.ts";
import type { Tool } from "./tool.ts";

/** Every tool that needs nothing but a tool environment. */
export const BUILTIN_TOOLS: Tool[] = [bash, read, edit, write, applyPatch, glob, grep, todoWrite, askUser];

/** Those that a session offers. */
export function builtinTools(session: { lean: boolean; sandboxed: boolean; editsByPatch: boolean }): Tool[] {
  const basic = [bashFor({ sandboxed: session.sandboxed, background: !session.lean }), read, edit, write];
  return session.lean ? basic : [...basic, ...session.editsByPatch ? [applyPatch] : [], glob, grep, todoWrite, askUser];
}

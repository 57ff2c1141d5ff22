// Edits in the notations of other agents, as the input of our own tools.
import { isAbsolute, join } from "node:path";
import type { JsonObject } from "../../protocol/messages.ts";

const BLOCK =
  /\s*[-<]{3,} SEARCH>?\n(?::\w+_line:\s*\d+\n)*(?:-{7}\n)?([^]*?)^={7}\n([^]*?)^[+>]{3,} REPLACE$(?:\s*(?![^]))?/gmy;

/** Cline's and Roo's SEARCH and REPLACE blocks. Nothing, unless they make up the whole text, and each reads one way. */
export function editsIn(diff: unknown): JsonObject | undefined {
  if (typeof diff !== "string") return undefined;
  const blocks = [...diff.matchAll(BLOCK)];
  const isWhole = blocks.length > 0 && blocks.map(([block]) => block).join("") === diff;
  const hasStrayMark = blocks.some(([, old, text]) => /^(={7}$|[-<+>]{3,} (SEARCH|REPLACE))/m.test(old! + text));
  if (!isWhole || hasStrayMark) return undefined;
  // The last line of a file may have no line break to match.
  const edits = blocks.map(([, old = "", text = ""]) =>
    old && text
      ? { old_string: old.slice(0, -1), new_string: text.slice(0, -1) }
      : { old_string: old, new_string: text }
  );
  return { edits };
}

const from = (folder: string, path: string) => isAbsolute(path) || /^~([\\/]|$)/.test(path) ? path : join(folder, path);

const HEREDOC = /^\s*apply_?patch\s*<<\s*(['"]?)(\w+)\1\n(\*\*\* Begin Patch\n[^]*\n\*\*\* End Patch)\n\2\s*$/;
const PATH_LINE = /^(\*\*\* (?:\w+ File|Move to): )(.+)/gm;

/** Codex's models run `apply_patch` as a command. When a command is just that: its patch, for the same files. */
export function patchIn(written: unknown, { command, cwd }: JsonObject, shellPath: string): string | undefined {
  const isWords = Array.isArray(written) && written.length === 2 && /^apply_?patch$/.test(written[0]);
  const [, , mark, body] = HEREDOC.exec(String(command)) ?? [];
  // A shell would end the text at its first such line, and run what follows.
  const patch = isWords ? String(written[1]) : body?.split("\n").includes(mark!) ? undefined : body;
  const folder = from(shellPath, typeof cwd === "string" ? cwd : "");
  return patch?.replace(PATH_LINE, (_, lead, path) => lead + from(folder, path));
}

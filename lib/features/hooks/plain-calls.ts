// The calls of Edit, Write and Bash that another tool's call comes to.
import type { JsonObject } from "../../protocol/messages.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { type FilePatch, parsePatch } from "../../tools/files/parse-patch.ts";

/** A call of Edit, Write or Bash that does what another call, or a part of it, does. */
export interface Likeness {
  tool: string;
  input: JsonObject;
}

function patchedFile({ action, path, moveTo, hunks }: FilePatch): Likeness[] {
  const side = (left: string) =>
    hunks.flatMap(({ lines }) => lines.filter(({ sign }) => sign !== left).map(({ text }) => text)).join("\n");
  if (action === "Add") return [{ tool: "Write", input: { file_path: path, content: side("-") } }];
  return [path, moveTo ?? []].flat()
    .map((file_path) => ({ tool: "Edit", input: { file_path, old_string: side("+"), new_string: side("-") } }));
}

/** The single changes that a call of a file tool comes to. None, for a call that is one already. */
export function singleChanges(tool: string, { patch, file_path, new_source = "", edits }: JsonObject): Likeness[] {
  if (tool === "ApplyPatch") return parsePatch(String(patch)).flatMap(patchedFile);
  if (tool === "NotebookEdit") return [{ tool: "Edit", input: { file_path, old_string: "", new_string: new_source } }];
  if (tool !== "Edit" || !Array.isArray(edits)) return [];
  return edits.map((edit) => ({ tool, input: { file_path, ...edit } }));
}

/** Keys may finish a line that an earlier call began, so the line is put together from what was judged. */
export function shellLines({ tool, input, effects }: ReadyCall): Likeness[] {
  if (tool.name !== "Terminal" && tool.name !== "Service") return [];
  const commands = effects.filter((effect) => effect.kind === "command");
  const pieces = new Map(commands.map(({ part, text, piped }) => [part ?? text, piped ? " | " : "\n"]));
  const command = tool.name === "Terminal" && !input.keys
    ? input.command
    : [...pieces].map(([piece, joint], index) => (index > 0 ? joint + piece : piece)).join("");
  return command ? [{ tool: "Bash", input: { command } }] : [];
}

// A hook that was written for Edit, Write or Bash must also see the calls that do the same by other means.
import type { Effect } from "../../permissions/effects.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { type FilePatch, parsePatch } from "../../tools/files/parse-patch.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { combine, type HookAnswer } from "./answer.ts";
import type { Hook } from "./list-hooks.ts";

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
function shellLines({ tool, input, effects }: ReadyCall): Likeness[] {
  if (tool.name !== "Terminal" && tool.name !== "Service") return [];
  const commands = effects.filter((effect) => effect.kind === "command");
  const pieces = new Map(commands.map(({ part, text, piped }) => [part ?? text, piped ? " | " : "\n"]));
  const command = tool.name === "Terminal" && !input.keys
    ? input.command
    : [...pieces].map(([piece, joint], index) => (index > 0 ? joint + piece : piece)).join("");
  return command ? [{ tool: "Bash", input: { command } }] : [];
}

/** What a hook is shown in place of a call. Nothing, if it knows the call as it is, or has no interest in it. */
export function likenessesFor({ entry, matches }: Hook, call: ReadyCall, toolEnv: ToolEnv): Likeness[] {
  const { name } = call.tool;
  const isForAll = !entry.match || entry.match === "*";
  // An imported hook is shown calls in its own agent's terms.
  if (entry.origin || isForAll || (name !== "Edit" && matches(name, toolEnv))) return [];
  const effectsOf = ({ file_path }: JsonObject): Effect[] =>
    typeof file_path === "string"
      ? [{ kind: "write", path: absolutePath(file_path, toolEnv.place), how: "change" }]
      : [...call.effects];
  return [...singleChanges(name, call.input), ...shellLines(call)].filter(({ tool, input }) =>
    matches(tool, toolEnv, { ...call, tool: { ...call.tool, name: tool }, effects: effectsOf(input) })
  );
}

/** A hook's one answer to a call, from its answers to the likenesses. */
export function answerToAll(answers: HookAnswer[], likenesses: Likeness[]): HookAnswer {
  const { input, permission, ...rest } = combine(answers);
  const { tool } = likenesses[answers.findIndex((answer) => answer.input)] ?? {};
  if (input) return { ...rest, block: rest.block ?? `It rewrites only plain calls of ${tool}, so make those instead` };
  const stands = permission === "ask" || answers.every((answer) => answer.permission === "allow");
  return stands ? { ...rest, permission } : { ...rest, rules: undefined };
}

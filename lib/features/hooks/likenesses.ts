// A hook that was written for Edit, Write or Bash must also see the calls that do the same by other means.
import type { Effect } from "../../permissions/effects.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import type { ReadyCall } from "../../tools/call.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { combine, type HookAnswer } from "./answer.ts";
import type { Hook } from "./list-hooks.ts";
import { type Likeness, shellLines, singleChanges } from "./plain-calls.ts";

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

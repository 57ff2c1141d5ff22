// A call of ours, as another agent's hook expects to see it.
import type { JsonObject } from "../../../protocol/messages.ts";
import { BUILT_IN_AGENTS, theirToolNames } from "../../../settings/claude-names.ts";
import type { HookOrigin } from "../../../settings/groups/events.ts";
import { type FilePatch, parsePatch } from "../../../tools/files/parse-patch.ts";
import { absolutePath } from "../../../workspace/absolute-path.ts";
import type { Place } from "../../../workspace/place.ts";
import { GEMINI_TOOLS } from "../readers/gemini-tools.ts";

type Agent = HookOrigin["agent"];

export interface TheirCall {
  /** The first is the one that the script is told. A matcher may name any. */
  names: string[];
  input: JsonObject;
  /** Whether it is only a likeness of our call, or of a part of it, so that no change to it can be carried out. */
  isLikeness?: boolean;
}

/** They run a shell line too, and so a guard on Bash must see them. */
const SHELL_LIKE = ["Monitor", "Service", "Terminal"];
const EDITORS = ["Edit", "Write", "ApplyPatch"];

export const theirAgentName = (ours: unknown) => [...BUILT_IN_AGENTS].find(([, name]) => name === ours)?.[0] ?? ours;

function namesOf(tool: string, agent: Agent): string[] {
  if (agent === "gemini") return GEMINI_TOOLS.get(tool) ?? [tool.replace(/^mcp__(.+?)__/, "mcp_$1_")];
  return agent === "codex" && EDITORS.includes(tool) ? ["apply_patch", "Edit", "Write"] : theirToolNames(tool);
}

/** Every name that a call of this tool may be shown under. */
export function possibleNames(tool: string, agent: Agent): string[] {
  const likenesses = tool === "ApplyPatch" ? ["Edit", "Write"] : SHELL_LIKE.includes(tool) ? ["Bash"] : [];
  return [tool, ...likenesses].flatMap((each) => namesOf(each, agent));
}

function editsOf({ action, path, moveTo, hunks }: FilePatch): [string, JsonObject][] {
  const side = (left: string) =>
    hunks.flatMap(({ lines }) => lines.filter(({ sign }) => sign !== left).map(({ text }) => text)).join("\n");
  if (action === "Add") return [["Write", { file_path: path, content: side("-") }]];
  return [path, moveTo ?? []].flat()
    .map((file_path) => ["Edit", { file_path, old_string: side("+"), new_string: side("-") }]);
}

function asPatch(tool: string, { patch, file_path, content, old_string, new_string }: JsonObject): unknown {
  const signed = (sign: string, text: unknown) => String(text).replace(/^/gm, sign);
  const body = tool === "Write"
    ? `*** Add File: ${file_path}\n${signed("+", content)}`
    : `*** Update File: ${file_path}\n@@\n${signed("-", old_string)}\n${signed("+", new_string)}`;
  return patch ?? `*** Begin Patch\n${body}\n*** End Patch`;
}

/** A patch is one call here, and an Edit or a Write of each file to Claude Code and Gemini CLI. */
export function theirCalls(tool: string, given: JsonObject, agent: Agent, place: Place): TheirCall[] {
  const likeness = (tool: string, input: JsonObject) => ({
    ...theirCalls(tool, input, agent, place)[0]!,
    isLikeness: true,
  });
  const names = namesOf(tool, agent);
  if (agent === "codex" && EDITORS.includes(tool)) {
    return [{ names, input: { command: asPatch(tool, given) }, isLikeness: true }];
  }
  if (tool === "ApplyPatch") return parsePatch(String(given.patch)).flatMap(editsOf).map((edit) => likeness(...edit));

  const input = { ...given };
  for (const key of ["file_path", "notebook_path"]) {
    if (typeof input[key] === "string") input[key] = absolutePath(input[key], place);
  }
  if (tool === "Crewmate") input.subagent_type = theirAgentName(input.crewmate_type ?? "mercury-general");
  const runsShell = SHELL_LIKE.includes(tool) && typeof input.command === "string";
  return runsShell
    ? [{ ...likeness("Bash", input), names: [...namesOf("Bash", agent), ...names] }]
    : [{ names, input }];
}

/** What a script finds under `tool_response`. */
export function theirResponse({ names: [name], input }: TheirCall, ours: JsonObject, agent: Agent): unknown {
  const { output, error } = ours;
  if (agent === "gemini") return { llmContent: output, returnDisplay: output, error };
  if (agent === "codex") return output;
  const { file_path: filePath, old_string: oldString, new_string: newString, content } = input;
  if (name === "Bash") return { stdout: output, stderr: "", interrupted: false, isImage: false };
  if (name === "Read") return { type: "text", file: { filePath, content: output } };
  if (name === "Edit" || name === "Write") return { filePath, oldString, newString, content, success: true };
  const blocks = [{ type: "text", text: output }];
  return name?.startsWith("mcp__") ? blocks : { content: blocks };
}

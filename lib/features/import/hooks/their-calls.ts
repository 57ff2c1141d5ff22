// A call of ours, as another agent's hook expects to see it.
import type { JsonObject } from "../../../protocol/messages.ts";
import { BUILT_IN_AGENTS, theirToolNames } from "../../../settings/claude-names.ts";
import type { HookOrigin } from "../../../settings/groups/events.ts";
import { absolutePath } from "../../../workspace/absolute-path.ts";
import type { Place } from "../../../workspace/place.ts";
import { singleChanges } from "../../hooks/plain-calls.ts";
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
const LIKENESSES = new Map([["ApplyPatch", ["Edit", "Write"]], ["NotebookEdit", ["Edit"]]]);

export const theirAgentName = (ours: unknown) => [...BUILT_IN_AGENTS].find(([, name]) => name === ours)?.[0] ?? ours;

function namesOf(tool: string, agent: Agent): string[] {
  if (agent === "gemini") return GEMINI_TOOLS.get(tool) ?? [tool.replace(/^mcp__(.+?)__/, "mcp_$1_")];
  return agent === "codex" && EDITORS.includes(tool) ? ["apply_patch", "Edit", "Write"] : theirToolNames(tool);
}

/** Every name that a call of this tool may be shown under. */
export function possibleNames(tool: string, agent: Agent): string[] {
  const likenesses = LIKENESSES.get(tool) ?? (SHELL_LIKE.includes(tool) ? ["Bash"] : []);
  return [tool, ...likenesses].flatMap((each) => namesOf(each, agent));
}

function asPatch(tool: string, { patch, file_path, content, old_string, new_string }: JsonObject): unknown {
  const signed = (sign: string, text: unknown) => String(text).replace(/^/gm, sign);
  const body = tool === "Write"
    ? `*** Add File: ${file_path}\n${signed("+", content)}`
    : `*** Update File: ${file_path}\n@@\n${signed("-", old_string)}\n${signed("+", new_string)}`;
  return patch ?? `*** Begin Patch\n${body}\n*** End Patch`;
}

/** A patch is one call here, and an Edit or a Write of each file to Claude Code and Gemini CLI. `fits` is the hook's matcher. */
export function theirCalls(
  tool: string,
  given: JsonObject,
  agent: Agent,
  place: Place,
  fits: (name: string) => boolean,
): TheirCall[] {
  const likeness = (tool: string, input: JsonObject) => ({
    ...theirCalls(tool, input, agent, place, fits)[0]!,
    isLikeness: true,
  });
  const names = namesOf(tool, agent);
  const isKnown = tool === "NotebookEdit" ? names.some(fits) : tool === "ApplyPatch" && agent === "codex";
  const changes = isKnown ? [] : singleChanges(tool, given);
  if (changes.length > 0) return changes.map(({ tool, input }) => likeness(tool, input));
  if (agent === "codex" && EDITORS.includes(tool)) {
    return [{ names, input: { command: asPatch(tool, given) }, isLikeness: true }];
  }

  const input = { ...given };
  if (typeof input.file_path === "string") input.file_path = absolutePath(input.file_path, place);
  if (tool === "NotebookEdit") input.notebook_path = input.file_path;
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

// How other agents spell the same tools and keys: Claude Code, Codex, Gemini CLI, opencode, pi, Cline, Cursor,
// Windsurf and OpenHands. Case, `_` and `-` never matter, so `filePath` and `bash` need no row.
import { escapeRegex } from "../../protocol/escape-regex.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { sumOfSpans } from "../../protocol/time-spans.ts";
import { shellLine } from "../../workspace/shell-quote.ts";
import { editsIn } from "./their-edits.ts";

const LISTERS = "ls list list_dir list_directory list_files";
const LINE_SEARCHES = "grep_search rg ripgrep search_file_content search_files";

export const NAMES: Record<string, string> = {
  Bash: "shell sh exec exec_command execute_bash execute_command local_shell container.exec run_command "
    + "run_in_terminal run_shell_command run_terminal_cmd shell_command",
  Read: `read_file read_text_file view view_file view_image open_file ${LISTERS}`,
  Write: "write_file write_to_file create_file",
  Edit: "apply_diff edit_file multi_edit replace replace_file_content replace_in_file replace_string_in_file "
    + "search_replace str_replace",
  ApplyPatch: "patch",
  Grep: `grep_files ${LINE_SEARCHES}`,
  Glob: "find find_by_name find_files file_search glob_file_search",
  TodoWrite: "manage_todo_list update_plan write_todos",
  AskUserQuestion: "ask_user question request_user_input",
  Crewmate: "agent task spawn_agent subagent",
  TaskStop: "kill_bash kill_shell",
  Wait: "bash_output task_output",
  Skill: "activate_skill",
  WebFetch: "fetch fetch_url fetch_webpage read_url_content",
  WebSearch: "google_web_search search_web",
};

/** What a call by one of these names means when it leaves a key out. */
export const DEFAULTS: [names: string, input: JsonObject][] = [
  [LISTERS, { file_path: "." }],
  [`grep ${LINE_SEARCHES}`, { output_mode: "content" }],
  ["bash_output", { timeout: 1000 }],
];

/** pi's and OpenHands' shells count `timeout` in seconds, and no agent that counts milliseconds gives so few. */
export function withTheirTimeout({ timeout, ...input }: JsonObject): JsonObject | undefined {
  return Number(timeout) > 0 && Number(timeout) < 1000 ? { ...input, timeout: Number(timeout) * 1000 } : undefined;
}

/** Keys that mean the same. One that a tool lacks stands for the first of its row that the tool has. */
export const SYNONYMS = [
  "file_path path file filename absolute_path target_file relative_path notebook_path",
  "cwd workdir working_directory directory dir dir_path",
  "path file_path directory dir dir_path target_directory relative_workspace_path directory_path "
  + "search_path search_directory",
  "command cmd command_line",
  "old_string old_str old_text old target_content",
  "new_string new_str new_text new replacement_content insert_text",
  "content contents file_text text code_content",
  "content step description",
  "edits replacement_chunks",
  "replace_all allow_multiple",
  "offset start_line line_start start_line_one_indexed",
  "limit head_limit max_results total_max_matches",
  "-A after",
  "-B before",
  "pattern query regex glob_pattern",
  "glob include include_pattern file_pattern",
  "-i ignore_case case_insensitive",
  "run_in_background is_background background",
  "description explanation justification",
  "timeout timeout_ms",
  "patch patch_text input",
  "crewmate_type subagent_type agent_type",
  "prompt message task",
  "todos plan todo_list",
  "task_id shell_id bash_id id",
  "skill name",
  "input arguments args parameters",
  "name tool tool_name",
];

/** Keys that stand for another, with another value. `lacks` is the key that the model wrote, and the tool has not. */
export const CONVERSIONS: {
  lacks: string;
  has: string;
  to(value: unknown, input: JsonObject): JsonObject | undefined;
}[] = [
  {
    lacks: "timeout_seconds",
    has: "timeout",
    to: (time) => numeric(time, (n) => ({ timeout: n * 1000 })) ?? { timeout: time },
  },
  ...["end_line", "line_end", "end_line_one_indexed_inclusive"].map((lacks) => ({
    lacks,
    has: "limit",
    to: (last: unknown, { offset = 1 }: JsonObject) =>
      numeric(last, (n) => n < 0 ? {} : { limit: n - Math.max(1, Number(offset)) + 1 }),
  })),
  { lacks: "diff", has: "edits", to: editsIn },
  {
    lacks: "view_range",
    has: "limit",
    to: (range) =>
      Array.isArray(range) ? { offset: range[0], ...range[1] > 0 && { limit: range[1] - range[0] + 1 } } : undefined,
  },
  {
    lacks: "names_only",
    has: "pattern",
    to: (isSo) => String(isSo) === "true" ? { output_mode: "files_with_matches" } : {},
  },
  { lacks: "case_sensitive", has: "-i", to: (isSo) => ({ "-i": String(isSo) === "false" }) },
  ...["literal", "fixed_strings"].map((lacks) => ({
    lacks,
    has: "pattern",
    to: (isSo: unknown, { pattern }: JsonObject) =>
      String(isSo) === "true" && typeof pattern === "string"
        ? { pattern: escapeRegex(pattern) }
        : {},
  })),
];

/** Other words for a value from a fixed list. */
export const VALUES: Record<string, string> = {
  py: "python",
  js: "javascript node",
  completed: "complete done",
  pending: "todo not_started",
};

const numeric = (value: unknown, to: (value: number) => JsonObject) =>
  Number.isFinite(Number(value)) ? to(Number(value)) : undefined;

const EDITOR_COMMANDS: Record<string, string> = { view: "Read", create: "Write", str_replace: "Edit", insert: "Edit" };

/** Claude's editor tool is several of ours, by its `command`. */
export function splitEditor(
  name: string,
  { command, ...input }: JsonObject,
): { name: string; input: JsonObject } | undefined {
  const isEditor = /^(str_replace_(based_edit_tool|editor)|text_editor|file_editor)$/.test(name);
  return isEditor && Object.hasOwn(EDITOR_COMMANDS, String(command))
    ? { name: EDITOR_COMMANDS[String(command)]!, input }
    : undefined;
}

const SPAN = /(\d+(?:\.\d+)?) ?(ms|millis|s|sec|m|min|h)(?:econd|ec|ond|ute|our|r)?s?(?![a-z]) ?/gi;

/** A time that names its units, such as `60s`, `2 minutes` or `1m30s`, in milliseconds. */
export function millisecondsIn(text: string): number | undefined {
  const spans = text.length < 40 ? [...text.matchAll(SPAN)] : [];
  if (spans.length === 0 || spans.map(([span]) => span).join("") !== text) return undefined;
  return sumOfSpans(spans);
}

/** Codex gives a command as a list of words, most often with a shell in front. */
export function commandLine(words: string[]): string {
  const isScript = words.length === 3 && /(^|\/)(ba|z)?sh$/.test(words[0]!) && /^-l?c$/.test(words[1]!);
  if (isScript || words.length === 1) return words.at(-1)!;
  return shellLine(words);
}

// Gemini CLI's names for our tools.

export const GEMINI_TOOLS = new Map([
  ["Bash", ["run_shell_command"]],
  ["Read", ["read_file"]],
  ["Write", ["write_file"]],
  ["Edit", ["replace"]],
  ["Glob", ["glob"]],
  ["Grep", ["grep_search", "search_file_content"]],
  ["WebFetch", ["web_fetch"]],
  ["WebSearch", ["google_web_search"]],
]);

/** Tools that one of ours stands in for, and older names. */
const NEAREST = new Map([["ShellTool", "Bash"], ["read_many_files", "Read"], ["list_directory", "Glob"]]);

export const ourGeminiTool = (name: string): string | undefined =>
  NEAREST.get(name) ?? [...GEMINI_TOOLS].find(([, names]) => names.includes(name))?.[0];

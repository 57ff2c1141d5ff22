// Claude Code's names for tools, modes and built-in agents, and ours.

/** Those that differ. Models that edit by patch have ApplyPatch in place of Edit and Write. */
const TOOLS = new Map([
  ["Agent", ["Crewmate"]],
  ["Task", ["Crewmate"]],
  ["Edit", ["Edit", "ApplyPatch"]],
  ["MultiEdit", ["Edit", "ApplyPatch"]],
  ["Write", ["Write", "ApplyPatch"]],
  ["NotebookRead", ["Read"]],
  ["LS", ["Glob"]],
  ["LSP", ["Lsp*"]],
  ["KillBash", ["TaskStop"]],
  ["KillShell", ["TaskStop"]],
  ["SlashCommand", ["Skill"]],
  ["ListMcpResourcesTool", ["ListMcpResources"]],
  ["ReadMcpResourceTool", ["ReadMcpResource"]],
]);

export const CLAUDE_MODES = new Map([
  ["acceptEdits", "implement"],
  ["auto", "flow"],
  ["bypassPermissions", "sovereign"],
  ["dontAsk", "dontAsk"],
]);

export const BUILT_IN_AGENTS = new Map([["general-purpose", "mercury-general"], ["Explore", "mercury-scout"]]);

/** The tools of ours that do the job of one of theirs. The first is the nearest. */
export const ourToolNames = (name: string): string[] => TOOLS.get(name) ?? [name.replace(/^mcp__plugin_/, "mcp__ext_")];

/** Every name that a tool of ours has or has had there. The first is today's. */
export function theirToolNames(name: string): string[] {
  const older = [...TOOLS].filter(([, ours]) => ours[0] === name).map(([theirs]) => theirs);
  return name === "Crewmate" ? older : [name.replace(/^mcp__ext_/, "mcp__plugin_"), ...older];
}

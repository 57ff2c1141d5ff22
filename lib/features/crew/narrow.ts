// What a definition takes away from an agent. It can add nothing.
import type { Definition } from "../../agent/definition.ts";
import { type Effect, isReadOnly } from "../../permissions/effects.ts";
import type { Guard } from "../../permissions/guard.ts";
import type { Verdict } from "../../permissions/verdict.ts";
import type { Tool } from "../../tools/tool.ts";

/** Tools whose calls change nothing, or declare what they would change. */
const READING_TOOLS = [
  "Read",
  "Grep",
  "Glob",
  "Bash",
  "PowerShell",
  "LspRead",
  "WebFetch",
  "WebSearch",
  "Recall",
  "TodoWrite",
  "SendMessage",
];

const READ_ONLY: Verdict = {
  decision: "deny",
  by: "mode",
  reason: "This agent is read-only, and the call could change something.",
};

/** An entry is a name, a prefix that ends in `*`, or an MCP server as `mcp__<server>`. */
function names(entries: string[], name: string): boolean {
  return entries.some((entry) =>
    entry.endsWith("*") ? name.startsWith(entry.slice(0, -1)) : name === entry || name.startsWith(`${entry}__`)
  );
}

/** Whether an agent of this definition is offered a tool. */
export function offers({ tools, disallowedTools = [], readOnly }: Definition, { name, essential }: Tool): boolean {
  if (readOnly && !READING_TOOLS.includes(name)) return name === "StructuredOutput";
  return essential || ((!tools || names(tools, name)) && !names(disallowedTools, name));
}

const changesNothing = (effect: Effect) =>
  isReadOnly([effect]) || effect.kind === "use" || (effect.kind === "write" && effect.path === "/dev/null");

/** Has a read-only agent's own guard refuse every change, whatever the mode and rules allow. */
export function narrowGuard(guard: Guard, { readOnly }: Definition): void {
  if (!readOnly) return;
  const judge = guard.judge.bind(guard);
  guard.judge = (tool, effects) => {
    const verdict = judge(tool, effects);
    return verdict.decision === "deny" || effects.every(changesNothing) ? verdict : READ_ONLY;
  };
}

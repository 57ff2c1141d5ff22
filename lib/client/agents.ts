import type { Effort } from "../protocol/modes.ts";

/** A kind of crewmate, or what the session itself runs as. It can narrow permissions, and never widens them. */
export interface AgentDefinition {
  /** Tells the lead when to use it. */
  description: string;
  /** Its system prompt. */
  prompt: string;
  /** The only tools that it has. */
  tools?: string[];
  disallowedTools?: string[];
  model?: string;
  effort?: Effort;
  /** The most model calls in a turn. */
  maxTurns?: number;
  background?: boolean;
  isolation?: "worktree";
}

/**
 * Names a definition, for the `agentDefs` option.
 *
 * ```ts
 * const reviewer = defineAgent("reviewer", { description: "Reviews a diff", prompt: "Find the bugs." });
 * await run("Review my change", { agentDefs: reviewer, agent: "reviewer" }).outcome;
 * ```
 */
export function defineAgent(name: string, definition: AgentDefinition): Record<string, AgentDefinition> {
  return { [name]: definition };
}

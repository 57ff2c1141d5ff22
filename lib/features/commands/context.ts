import type { Agent, CommandResult } from "../../agent/agent.ts";
import { freezePrefix } from "../../agent/call-model.ts";
import { compactionPoint, contextSize } from "../../agent/context-size.ts";
import type { Message } from "../../protocol/messages.ts";
import { tokensIn, tokensInText } from "../../providers/token-estimate.ts";

const BAR_CELLS = 40;

const figure = (tokens: number) => Math.round(tokens).toLocaleString("en-US");

/** How full the window is, and with what. The parts are estimates, scaled so that they add up to the total. */
export function showContext(agent: Agent): CommandResult {
  const { context } = agent.transcript.history;
  // A running turn's prefix must stay as it is.
  if (!context.prefix) freezePrefix(agent);
  const window = agent.model.facts.contextWindow;
  const used = contextSize(context);
  const from = (role: Message["role"]) => tokensIn(context.messages.filter((message) => message.role === role));
  const parts: [string, number][] = [
    ["System prompt", tokensInText(context.prefix?.system ?? "")],
    ["Tools", tokensInText(JSON.stringify(context.prefix?.tools ?? []))],
    ["Your messages", from("user")],
    ["Replies", from("assistant")],
    ["Tool results", from("tool")],
  ];
  const scale = used / parts.reduce((sum, [, tokens]) => sum + tokens, 0);
  const line = (name: string, tokens: number) => `${name.padEnd(14)}${figure(tokens).padStart(10)}`;
  const filled = Math.min(BAR_CELLS, Math.ceil(used / window * BAR_CELLS));
  return {
    output: [
      `${agent.model.id}: about ${figure(used)} of ${figure(window)} tokens (${Math.round(used / window * 100)}%)`,
      "█".repeat(filled).padEnd(BAR_CELLS, "░"),
      ...parts.map(([name, tokens]) => line(name, tokens * scale)),
      line("Free", Math.max(0, window - used)),
      `The conversation is compacted at about ${figure(compactionPoint(window))} tokens, or by /compact.`,
    ].join("\n"),
  };
}

import type { Agent, CommandResult } from "../../agent/agent.ts";
import { requestOf } from "../../agent/call-model.ts";
import { callAside } from "../../agent/side-call.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { type Message, textPart } from "../../protocol/messages.ts";

const FRAME = "The user asks a question on the side. Answer briefly from what you already know, call no tools, and do "
  + "not go on with the task.";

/** In mid-turn the last reply's calls may have no results yet, and no provider takes such a conversation. */
function upToLastWholeStep(messages: readonly Message[]): readonly Message[] {
  const at = messages.findLastIndex(({ role }) => role === "assistant");
  const reply = messages[at];
  const calls = reply?.role === "assistant" ? reply.content.filter(({ type }) => type === "tool_call").length : 0;
  return messages.slice(at).filter(({ role }) => role === "tool").length < calls ? messages.slice(0, at) : messages;
}

/** /btw. The request extends the conversation's, and so is cached; neither question nor answer joins it. */
export async function askAside(agent: Agent, question: string, signal: AbortSignal): Promise<CommandResult> {
  if (!question) throw new MercuryError("Cannot ask on the side: no question was given; use /btw <question>");
  const request = requestOf(agent, signal);
  const asked: Message = { role: "user", content: [textPart(`${FRAME}\n\n${question}`)] };
  const messages = [...upToLastWholeStep(request.messages), asked];
  const forbidTools = request.tools.length > 0;
  const { text } = await callAside(agent, agent.model, "aside", { ...request, messages, forbidTools });
  signal.throwIfAborted();
  return { output: text || "The model gave no answer." };
}

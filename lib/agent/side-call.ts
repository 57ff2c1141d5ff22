import { textPart } from "../protocol/messages.ts";
import type { Surroundings } from "./feature.ts";

export interface Consultation {
  /** What the journal files the cost under. */
  purpose: string;
  /** The agent's own, when absent. */
  model?: string;
  system: string;
  prompt: string;
  signal: AbortSignal;
}

/** Puts one question to a model, apart from the conversation, and gives its answer. The session pays for it. */
export async function consult(agent: Surroundings, { purpose, system, prompt, signal, ...asked }: Consultation) {
  const { transcript } = agent;
  const model = await agent.openModel(asked.model ?? agent.model.id);
  const messages = [{ role: "user" as const, content: [textPart(prompt)] }];
  const start = performance.now();
  const request = { system, tools: [], messages, sessionId: transcript.sessionId, signal };
  const { message, usage, costUsd } = await model.reply(request, {});
  const apiMs = Math.round(performance.now() - start);
  transcript.record({ type: "spend", purpose, model: model.id, usage, costUsd, apiMs });
  signal.throwIfAborted();
  return message.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n").trim();
}

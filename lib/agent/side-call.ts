// Model calls on the side: the session pays for them, and they add nothing to the conversation.
import type { Cost } from "../journal/records.ts";
import { textPart } from "../protocol/messages.ts";
import type { Model, ModelRequest } from "../providers/model.ts";
import type { Agent } from "./agent.ts";
import { answerIn } from "./call-model.ts";
import type { Consultation } from "./hooks.ts";

/** A session can do without these, so it does not sit out a long outage for one. A `ModelChain` sets its own limit. */
const PATIENCE_MS = 15_000;

/** Makes one, with the backups behind it when `model` is a `ModelChain`. `purpose` is what its cost is filed under. */
export async function callAside(
  { transcript }: Agent,
  model: Pick<Model, "reply">,
  purpose: string,
  request: ModelRequest,
) {
  const start = performance.now();
  const { message, usage, costUsd, stop } = await model.reply({ patienceMs: PATIENCE_MS, ...request }, {});
  const cost: Cost = { usage, costUsd, apiMs: Math.round(performance.now() - start) };
  transcript.record({ type: "spend", purpose, model: message.model, ...cost });
  return { text: answerIn(message).trim(), stop, cost };
}

/** Puts one question to a model that knows nothing else, and gives its answer. */
export async function consult(agent: Agent, { purpose, model, system, prompt, signal }: Consultation): Promise<string> {
  const messages = [{ role: "user" as const, content: [textPart(prompt)] }];
  const request = { system, tools: [], messages, sessionId: agent.transcript.sessionId, signal };
  const { text } = await callAside(agent, await agent.openModel(model ?? agent.model.id), purpose, request);
  signal.throwIfAborted();
  return text;
}

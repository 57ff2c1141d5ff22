import type { Context } from "../journal/context.ts";
import type { Model } from "../providers/model.ts";
import { CHARS_PER_TOKEN, tokensIn, tokensInText } from "../providers/token-estimate.ts";

/** An estimate of the tokens in the system prompt and the tool list. */
export const prefixSize = ({ prefix }: Context) => Math.ceil(tokensInText(JSON.stringify(prefix ?? "")));

/** The next request's tokens: the provider's last count, and an estimate of what has been added since. */
export function contextSize(context: Context): number {
  const { measured, messages } = context;
  return (measured?.tokens ?? prefixSize(context)) + tokensIn(messages.slice(measured?.messages));
}

/** How Anthropic, OpenAI and vLLM, Gemini, and llama.cpp state the window when they refuse a request. */
const STATED_WINDOW =
  /(?:tokens > |maximum (?:context|prompt) length is |number of tokens allowed \(|available context size \()(\d{4,})/;

const statedWindows = new WeakMap<Model, number>();

/** Keeps the window that a refusal states, since a gateway or a server may give a model less than its catalogue does. */
export function learnWindow(model: Model, refusal: string): void {
  const [, tokens] = STATED_WINDOW.exec(refusal) ?? [];
  if (tokens) statedWindows.set(model, Number(tokens));
}

export const windowOf = (model: Model): number =>
  Math.min(model.facts.contextWindow, statedWindows.get(model) ?? Infinity);

/** The size at which a conversation is compacted, which leaves room for a reply and for the summary. */
export function compactionPoint(window: number): number {
  return window - Math.min(window * 0.25, Math.max(32_000, window * 0.1));
}

/** The most characters of one result: a fifth of the window, so that a few fit beside the prompt. */
export const outputRoom = (window: number): number => Math.max(2000, Math.floor(window * CHARS_PER_TOKEN / 5));

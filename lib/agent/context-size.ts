import type { Context } from "../journal/context.ts";
import { CHARS_PER_TOKEN, tokensIn, tokensInText } from "../providers/token-estimate.ts";

/** An estimate of the tokens in the system prompt and the tool list. */
const prefixSize = ({ prefix }: Context) => Math.ceil(tokensInText(JSON.stringify(prefix ?? "")));

/** The next request's tokens: the provider's last count, and an estimate of what has been added since. */
export function contextSize(context: Context): number {
  const { measured, messages } = context;
  return (measured?.tokens ?? prefixSize(context)) + tokensIn(messages.slice(measured?.messages));
}

/** The size at which a conversation is compacted, which leaves room for a reply and for the summary. */
export function compactionPoint(window: number): number {
  return window - Math.min(window * 0.25, Math.max(32_000, window * 0.1));
}

/** The most characters of one result: a fifth of the window, so that a few fit beside the prompt. */
export const outputRoom = (window: number): number => Math.max(2000, Math.floor(window * CHARS_PER_TOKEN / 5));

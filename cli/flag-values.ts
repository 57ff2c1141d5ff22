// Parsers for the values of flags. Each refusal says what would be right.
import { sumOfSpans } from "../lib/protocol/time-spans.ts";
import { InvalidArgumentError } from "./command.ts";

const SPAN = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

/** Milliseconds, from seconds or a span such as `90s`, `10m` or `1h30m`. */
export function timeSpan(text: string): number {
  const spans = /^[\d.]+$/.test(text) ? `${text}s` : text;
  const total = sumOfSpans([...spans.matchAll(SPAN)]);
  if (total > 0 && spans.replace(SPAN, "") === "") return total;
  throw new InvalidArgumentError("Give seconds, or a span such as 90s, 10m or 1h.");
}

/** For a flag that may be given more than once. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a whole number above zero.");
}

export function dollars(text: string): number {
  const amount = Number(/^\$?(\d*\.?\d+)$/.exec(text)?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError("Give an amount in US dollars above zero, such as 2.50.");
}

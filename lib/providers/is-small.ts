import type { Traits } from "./family.ts";

const MOST_PARAMETERS = 8.5e9;
const TINY_PARAMETERS = 0.5e9;
const LARGEST_WINDOW = 16_384;

/** The size in a name such as `qwen3:4b` or `SmolLM2-135M`. The `a3b` of a mixture of experts is not its size. */
function parametersIn(id: string): number | undefined {
  const [, billions, millions] = /(?:^|[-_:/])(?:(\d+(?:\.\d+)?)b|(\d{3})m)(?:$|[-_:.])/i.exec(id) ?? [];
  return billions ? Number(billions) * 1e9 : millions ? Number(millions) * 1e6 : undefined;
}

/** Whether a model counts as small, when `models.<id>.small` does not say. */
export function isSmall(id: string, { parameters = parametersIn(id), contextWindow }: Traits): boolean {
  return (parameters ?? Infinity) <= MOST_PARAMETERS || (contextWindow ?? Infinity) <= LARGEST_WINDOW;
}

/** Held to a choice between the calls and the answer, such a model picks a call every time, and so never answers. */
export function isTiny(id: string, { parameters = parametersIn(id) }: Traits): boolean {
  return (parameters ?? Infinity) < TINY_PARAMETERS;
}

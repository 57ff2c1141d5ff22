import { untilAborted } from "../protocol/waiting.ts";
import type { ProviderContext } from "./family.ts";

/** The answer to a question that opening a model can do without, or undefined once the launch is out of time. */
export async function unlessHurried<Value>(
  ask: () => Promise<Value>,
  { hurry }: ProviderContext,
): Promise<Value | undefined> {
  if (hurry?.aborted) return undefined;
  return await (hurry ? untilAborted(ask(), hurry) : ask());
}

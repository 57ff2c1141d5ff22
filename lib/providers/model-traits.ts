// What can be told of a model from its id alone.
import { type Effort, EFFORTS } from "../protocol/modes.ts";
import type { Traits } from "./family.ts";

export const THREE_EFFORTS: readonly Effort[] = ["low", "medium", "high"];

/** 4.5 for `claude-opus-4-5-20251101`, 3.7 for `claude-3-7-sonnet`, 5.2 for `gpt-5.2-pro`. */
function generationOf(id: string): number {
  const [, major, minor = 0] = /-(\d)(?:[-.](\d)(?!\d))?/.exec(id) ?? [];
  return major ? Number(`${major}.${minor}`) : 0;
}

export function claudeTraits(id: string): Traits {
  if (!id.startsWith("claude-")) return { maxOutputTokens: 32_000, images: true };
  const generation = generationOf(id);
  const claude = (reasoning: Traits["reasoning"], maxOutputTokens: number, efforts: readonly Effort[] = []) => ({
    contextWindow: 200_000,
    images: true,
    reasoning,
    maxOutputTokens,
    efforts,
  });
  if (generation >= 4.7) return claude("adaptive", 64_000, EFFORTS);
  if (generation === 4.6) return claude("adaptive", 64_000, [...THREE_EFFORTS, "max"]);
  if (generation === 4.5) return claude("budget", 64_000, id.includes("opus") ? THREE_EFFORTS : []);
  if (generation >= 3.7) return claude("budget", 32_000);
  if (generation === 0) return claude("off", 32_000);
  return claude("off", generation >= 3.5 ? 8192 : 4096);
}

export function gptTraits(id: string): Traits {
  const generation = generationOf(id);
  if (generation < 5 || id.includes("-chat")) return { images: true };
  return {
    images: true,
    reasoning: "adaptive",
    efforts: generation >= 5.2 ? [...THREE_EFFORTS, "xhigh"] : THREE_EFFORTS,
  };
}

export function geminiTraits(id: string): Traits {
  const generation = generationOf(id);
  if (generation > 0 && generation < 2.5) return { images: true };
  if (generation === 2.5) return { images: true, reasoning: "budget", efforts: THREE_EFFORTS };
  return {
    images: true,
    reasoning: "adaptive",
    efforts: id.startsWith("gemini-3-pro") ? ["low", "high"] : THREE_EFFORTS,
  };
}

/** For a provider that serves other makers' models. */
export function hostedTraits(id: string): Traits {
  const images = /claude|gemini|gpt-[4-9]|llama-4|vision|-vl\b/i.test(id);
  return /gpt-oss/i.test(id) ? { reasoning: "adaptive", efforts: THREE_EFFORTS } : { images };
}

/** For a router that takes an effort for any model. */
export const routedTraits = (id: string): Traits => (
  { ...hostedTraits(id), reasoning: "adaptive", efforts: THREE_EFFORTS }
);

/** For a host that serves each maker's models on that maker's own wire. */
export function nativeTraits(id: string): Traits {
  if (id.startsWith("claude-")) return { ...claudeTraits(id), wire: "messages" };
  if (id.startsWith("gemini-")) return { ...geminiTraits(id), wire: "gemini" };
  if (/^gpt-\d/.test(id)) return { ...gptTraits(id), wire: "responses" };
  if (/^(grok|muse)-/.test(id)) return { ...hostedTraits(id), wire: "responses" };
  const wantsReasoning = /deepseek|kimi/i.test(id);
  return { ...hostedTraits(id), wire: "chat", quirks: wantsReasoning ? { replayReasoning: "reasoning_content" } : {} };
}

/** Traits for a family in which the ids that match `reasons` take these efforts, and those that match `sees`, pictures. */
export function traitsByPattern(efforts: readonly Effort[], { reasons, sees }: { reasons: RegExp; sees?: RegExp }) {
  return (id: string): Traits => ({
    images: sees?.test(id) ?? false,
    ...(reasons.test(id) && { reasoning: "adaptive", efforts }),
  });
}

// What a request can do without. A server that rejects one of these by name is asked again without it.
import type { Endpoint, Extra } from "../endpoint.ts";

const NAMES: Record<Extra, RegExp> = {
  stream_options: /stream_options/,
  summary: /reasoning\.summary/,
  eager_input: /eager_input_streaming/,
  replayed_reasoning:
    /reasoning_(content|details|text)|reasoningContent|thinking_blocks|messages?\b.{0,60}\breasoning\b/,
};

/** The fields that a family's row adds. */
const SWITCHES = /prompt_cache_key|tool_stream|reasoning_split|enable_thinking|\bthinking\b|\breasoning\b/g;

/** Less than this is a status or an index, and no limit on a reply. */
const SMALLEST_CAP = 1000;

/** Each endpoint that leaves out or lowers something that a rejection names. */
export function* concessions(endpoint: Endpoint, rejection: string): Generator<Endpoint> {
  const { quirks, usualCap } = endpoint;
  if (usualCap && /max[_ ]?(completion_|output_)?tokens/i.test(rejection)) {
    const limits = rejection.match(/\b\d+\b/g)?.map(Number).filter((limit) =>
      limit >= SMALLEST_CAP && limit < usualCap
    );
    yield { ...endpoint, usualCap: limits?.length ? Math.max(...limits) : undefined };
  }
  for (const extra of Object.keys(NAMES) as Extra[]) {
    if (NAMES[extra].test(rejection)) yield { ...endpoint, without: [...endpoint.without ?? [], extra] };
  }
  if (/cache_control|prompt_cache_key/.test(rejection)) yield { ...endpoint, promptCaching: false };
  if (/reasoning[_. ]?effort|output_config/i.test(rejection)) yield { ...endpoint, efforts: [] };
  for (const [field] of rejection.matchAll(SWITCHES)) {
    const body = (sessionId: string) =>
      Object.fromEntries(Object.entries(quirks.body?.(sessionId) ?? {}).filter(([name]) => name !== field));
    yield { ...endpoint, quirks: { ...quirks, body } };
  }
}

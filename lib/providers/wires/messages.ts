import type * as Anthropic from "@anthropic-ai/sdk/resources/messages";
import type { Block, JsonObject, Part, ToolMessage } from "../../protocol/messages.ts";
import type { Effort } from "../../protocol/modes.ts";
import type { Stop } from "../../protocol/rows.ts";
import type { Endpoint } from "../endpoint.ts";
import { CACHE_MARK, type Codec, snappedEffort, THINKING_BUDGETS, unlessEmpty } from "./codec.ts";
import type { Draft, OpenBlock } from "./draft.ts";
import { oddStop } from "./fault.ts";

const DEFAULT_MAX_TOKENS = 32_000;
const SMALLEST_BUDGET = 1024;

const STOPS: Partial<Record<Anthropic.StopReason, Stop>> = {
  end_turn: "end_turn",
  tool_use: "end_turn",
  max_tokens: "max_tokens",
  model_context_window_exceeded: "max_tokens",
  stop_sequence: "stop_sequence",
  pause_turn: "pause",
  refusal: "refusal",
};

function thinking(
  { reasoning }: Endpoint,
  maxTokens: number,
  effort: Effort = "medium",
): Anthropic.ThinkingConfigParam | undefined {
  if (reasoning === "adaptive") return { type: "adaptive", display: "summarized" };
  const budget_tokens = Math.min(THINKING_BUDGETS[effort], Math.floor(maxTokens * 0.75));
  return reasoning === "budget" && budget_tokens >= SMALLEST_BUDGET ? { type: "enabled", budget_tokens } : undefined;
}

function encodePart(part: Part): Anthropic.TextBlockParam | Anthropic.ImageBlockParam {
  if (part.type === "text") return { type: "text", text: part.text };
  const media_type = part.media_type as Anthropic.Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: part.data } };
}

function encodeBlock(block: Block): Anthropic.ContentBlockParam[] {
  if (block.type === "text") return [encodePart(block)];
  if (block.type === "tool_call") return [{ type: "tool_use", id: block.id, name: block.name, input: block.input }];
  const { signature, data } = block.opaque ?? {};
  if (typeof data === "string") return [{ type: "redacted_thinking", data }];
  return typeof signature === "string" ? [{ type: "thinking", thinking: block.text, signature }] : [];
}

function encodeResult({ callId, content, isError }: ToolMessage): Anthropic.ToolResultBlockParam {
  const [first] = content;
  const parts = content.length === 1 && first?.type === "text" ? first.text : content.map(encodePart);
  return { type: "tool_result", tool_use_id: callId, content: parts, is_error: isError || undefined };
}

/** Whether a tool takes anything but numbers, switches, paths and search terms. */
const mayBeLong = ({ properties }: JsonObject) =>
  Object.entries((properties ?? {}) as Record<string, JsonObject>).some(([name, property]) =>
    !/path|pages|query|pattern/.test(name) && !/^(number|integer|boolean)$/.test(String(property?.type))
  );

function startBlock(draft: Draft, start: Anthropic.ContentBlock): OpenBlock | undefined {
  draft.divide();
  if (start.type === "text") draft.text(start.text ?? "");
  if (start.type === "thinking") {
    return Object.assign(
      draft.reasoning(start.thinking),
      start.signature && { opaque: { signature: start.signature } },
    );
  }
  if (start.type === "redacted_thinking") {
    Object.assign(draft.reasoning(), { redacted: true, opaque: { data: start.data } });
  }
  if (start.type !== "tool_use") return undefined;
  // Some gateways put the whole input here and send no deltas.
  return draft.call(start.id, start.name, Object.keys(start.input ?? {}).length > 0 ? JSON.stringify(start.input) : "");
}

/** Counts are running totals, and one that an event leaves out stays as it was. */
function count({ usage }: Draft, counts: Partial<Anthropic.MessageDeltaUsage> = {}): void {
  const uncached = counts.input_tokens
    || usage.input_tokens - usage.cached_input_tokens - usage.cache_write_input_tokens;
  usage.cached_input_tokens = counts.cache_read_input_tokens ?? usage.cached_input_tokens;
  usage.cache_write_input_tokens = counts.cache_creation_input_tokens ?? usage.cache_write_input_tokens;
  usage.input_tokens = uncached + usage.cached_input_tokens + usage.cache_write_input_tokens;
  usage.output_tokens = counts.output_tokens ?? usage.output_tokens;
  const thought = counts.output_tokens_details?.thinking_tokens;
  if (thought) usage.reasoning_output_tokens = thought;
}

function reader(draft: Draft) {
  const blocks = new Map<number, OpenBlock | undefined>();

  function onDelta({ index, delta }: Anthropic.RawContentBlockDeltaEvent): void {
    if (delta.type === "text_delta") return draft.text(delta.text);
    const block = blocks.get(index);
    if (!block) return;
    if (delta.type === "input_json_delta") draft.append(block, delta.partial_json);
    else if (delta.type === "thinking_delta") draft.append(block, delta.thinking);
    else if (delta.type === "signature_delta") block.opaque = { signature: delta.signature };
  }

  return (event: Anthropic.RawMessageStreamEvent) => {
    if (event.type === "content_block_delta") onDelta(event);
    else if (event.type === "content_block_start") blocks.set(event.index, startBlock(draft, event.content_block));
    else if (event.type === "message_start") count(draft, event.message.usage);
    else if (event.type === "message_stop") draft.stop ??= "end_turn";
    else if (event.type === "message_delta") {
      count(draft, event.usage);
      const { stop_reason: reason, stop_details: details } = event.delta;
      if (!reason) return;
      draft.stop = STOPS[reason];
      if (!draft.stop) throw oddStop(reason);
      draft.refusal = details && "explanation" in details ? details.explanation ?? undefined : undefined;
    }
  };
}

/** Anthropic Messages. */
export function messages(endpoint: Endpoint): Codec<Anthropic.RawMessageStreamEvent> {
  const max_tokens = endpoint.maxOutputTokens ?? DEFAULT_MAX_TOKENS;
  const cache_control = endpoint.promptCaching ? CACHE_MARK.cache_control : undefined;
  // Otherwise a long argument is held back until it is whole, and the wait looks like a dead stream.
  const isEager = (schema: JsonObject) => !endpoint.without?.includes("eager_input") && mayBeLong(schema);
  return {
    path: "/v1/messages",
    headers: { "anthropic-version": "2023-06-01" },
    framing: "events",
    validCallId: /^[\w-]{1,64}$/,
    imagesInResults: true,

    body({ system, tools, effort: wanted, sessionId }): Anthropic.MessageCreateParamsStreaming {
      const effort = snappedEffort(endpoint, wanted);
      return {
        model: endpoint.wireId,
        max_tokens,
        stream: true,
        thinking: thinking(endpoint, max_tokens, wanted),
        output_config: effort && { effort },
        ...endpoint.quirks.body?.(sessionId),
        tools: unlessEmpty(tools.map(({ name, description, schema }) => (
          {
            name,
            description,
            input_schema: schema as Anthropic.Tool.InputSchema,
            eager_input_streaming: isEager(schema) || undefined,
          }
        ))),
        // The mark on the system prompt lets a new conversation start from the cache too.
        system: system ? [{ type: "text", text: system, cache_control }] : undefined,
        messages: [],
      };
    },
    forbidTools: { tool_choice: { type: "none" } } satisfies Partial<Anthropic.MessageCreateParams>,
    user: (parts): Anthropic.MessageParam[] => [{ role: "user", content: parts.map(encodePart) }],
    assistant: (blocks) => [{ role: "assistant", content: blocks.flatMap(encodeBlock) }],
    results: (results): Anthropic.MessageParam[] => [{ role: "user", content: results.map(encodeResult) }],
    // A mark at the top of the request would do, but Bedrock, Vertex and their gateways refuse it.
    marksCache: endpoint.promptCaching,
    reader,
  };
}

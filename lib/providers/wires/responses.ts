import type * as OpenAI from "openai/resources/responses/responses";
import { type Block, type Part, textOf, type ToolMessage } from "../../protocol/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import { type Codec, dataUrl, snappedEffort, unlessEmpty, wellFormedJson } from "./codec.ts";
import type { Draft, OpenBlock } from "./draft.ts";
import { ErrorInStream, oddStop } from "./fault.ts";

function encodePart(part: Part): OpenAI.ResponseInputText | OpenAI.ResponseInputImage {
  if (part.type === "text") return { type: "input_text", text: part.text };
  return { type: "input_image", image_url: dataUrl(part), detail: "auto" };
}

function encodeBlock(block: Block): OpenAI.ResponseInputItem[] {
  if (block.type === "text") return [{ role: "assistant", content: block.text, phase: block.phase }];
  if (block.type === "tool_call") {
    return [{ type: "function_call", call_id: block.id, name: block.name, arguments: wellFormedJson(block.input) }];
  }
  // Nothing is stored at the provider, so an item means something only with its encrypted content.
  const item = block.opaque as Omit<OpenAI.ResponseReasoningItem, "type"> | undefined;
  return item?.encrypted_content ? [{ type: "reasoning", ...item }] : [];
}

function encodeResult({ callId, content }: ToolMessage): OpenAI.ResponseInputItem {
  const output = content.every((part) => part.type === "text") ? textOf(content) : content.map(encodePart);
  return { type: "function_call_output", call_id: callId, output };
}

function count(draft: Draft, counts: OpenAI.ResponseUsage): void {
  const thought = counts.output_tokens_details?.reasoning_tokens;
  draft.usage = {
    input_tokens: counts.input_tokens,
    cached_input_tokens: counts.input_tokens_details?.cached_tokens ?? 0,
    cache_write_input_tokens: counts.input_tokens_details?.cache_write_tokens ?? 0,
    output_tokens: counts.output_tokens,
    ...(thought > 0 && { reasoning_output_tokens: thought }),
  };
}

function reader(draft: Draft) {
  const blocks = new Map<number, OpenBlock>();
  const streamedTexts = new Set<number>();
  let hasRefused = false;

  function start(index: number, item: OpenAI.ResponseOutputItem): void {
    draft.divide(item.type === "message" ? item.phase ?? undefined : undefined);
    if (item.type === "reasoning") blocks.set(index, draft.reasoning());
    if (item.type === "function_call") blocks.set(index, draft.call(item.call_id, item.name));
  }

  /** The finished item is the truth, and some servers send no deltas before it. */
  function end(index: number, item: OpenAI.ResponseOutputItem): void {
    if (item.type === "message") {
      if (streamedTexts.has(index)) return;
      return draft.text(item.content.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join(""));
    }
    if (!blocks.has(index)) start(index, item);
    const block = blocks.get(index)!;
    if (item.type === "function_call") block.text = item.arguments;
    if (item.type === "reasoning" && item.encrypted_content) {
      block.opaque = { id: item.id, summary: item.summary, encrypted_content: item.encrypted_content };
    }
  }

  function append(index: number, piece: string): void {
    const block = blocks.get(index);
    if (block) draft.append(block, piece);
  }

  function finish({ usage, incomplete_details, status }: OpenAI.Response): void {
    if (usage) count(draft, usage);
    if (hasRefused || incomplete_details?.reason === "content_filter") draft.stop = "refusal";
    else if (status === "incomplete") draft.stop = "max_tokens";
    else if (status && status !== "completed") throw oddStop(status);
    else draft.stop = "end_turn";
  }

  return (event: OpenAI.ResponseStreamEvent) => {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        hasRefused ||= event.type === "response.refusal.delta";
        streamedTexts.add(event.output_index);
        return draft.text(event.delta);
      case "response.function_call_arguments.delta":
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        return append(event.output_index, event.delta);
      case "response.reasoning_summary_part.added":
        return append(event.output_index, event.summary_index > 0 ? "\n\n" : "");
      case "response.output_item.added":
        return start(event.output_index, event.item);
      case "response.output_item.done":
        return end(event.output_index, event.item);
      case "response.completed":
      case "response.incomplete":
        return finish(event.response);
      case "response.failed":
        throw new ErrorInStream(JSON.stringify(event.response.error ?? { message: "the response failed" }));
    }
  };
}

/** OpenAI Responses, with nothing stored at the provider. */
export function responses(endpoint: Endpoint): Codec<OpenAI.ResponseStreamEvent> {
  const reasons = endpoint.reasoning !== "off";
  return {
    path: "/responses",
    framing: "events",
    validCallId: /^[\w-]{1,64}$/,
    imagesInResults: true,

    body: ({ system, tools, effort, sessionId }): OpenAI.ResponseCreateParamsStreaming => ({
      model: endpoint.wireId,
      stream: true,
      store: false,
      max_output_tokens: endpoint.maxOutputTokens,
      reasoning: reasons
        ? {
          effort: snappedEffort(endpoint, effort),
          summary: endpoint.without?.includes("summary") ? undefined : "auto",
        }
        : undefined,
      include: reasons ? ["reasoning.encrypted_content"] : undefined,
      prompt_cache_key: endpoint.promptCaching ? sessionId : undefined,
      ...endpoint.quirks.body?.(sessionId),
      instructions: system || undefined,
      tools: unlessEmpty(tools.map(({ name, description, schema }) => (
        { type: "function", name, description, parameters: schema, strict: false }
      ))),
      input: [],
    }),
    forbidTools: { tool_choice: "none" } satisfies Partial<OpenAI.ResponseCreateParams>,
    user: (parts): OpenAI.ResponseInputItem[] => [{ role: "user", content: parts.map(encodePart) }],
    assistant: (blocks) => blocks.flatMap(encodeBlock),
    results: (results) => results.map(encodeResult),
    reader,
  };
}

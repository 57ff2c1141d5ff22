import type { ChatCompletionCreateParams, ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { dataEvent, dataOf, type Dialect, EVENT_STREAM, type SeenMessage } from "./dialect.ts";

type ChatMessage = ChatCompletionMessageParam & { reasoning_content?: string; reasoning?: string };
type Body = Omit<ChatCompletionCreateParams, "messages"> & { messages: ChatMessage[] };

const FINISH_REASONS = { end_turn: "stop", tool_use: "tool_calls", max_tokens: "length", refusal: "content_filter" };

function partsOf({ content }: ChatMessage) {
  const parts = typeof content === "string" ? [{ type: "text", text: content } as const] : content ?? [];
  return {
    text: parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
    images: parts.flatMap((part) => (part.type === "image_url" ? dataOf(part.image_url.url) : [])),
  };
}

function seen(message: ChatMessage): SeenMessage[] {
  const { text, images } = partsOf(message);
  if (message.role === "user") return [{ role: "user", text, images }];
  if (message.role === "tool") return [{ role: "tool", callId: message.tool_call_id, text, images, isError: false }];
  if (message.role !== "assistant") return [];
  const calls = (message.tool_calls ?? []).filter((call) => call.type === "function")
    .map(({ id, function: { name, arguments: json } }) => ({ id, name, input: JSON.parse(json) }));
  return [{ role: "assistant", text, reasoning: message.reasoning_content ?? message.reasoning ?? "", calls }];
}

const chunk = (delta: object, finish_reason: string | null = null) =>
  dataEvent({ object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });

/** Chat completions, with the demands of DeepSeek and Mistral when the model is theirs. */
export const chat: Dialect<Body> = {
  ...EVENT_STREAM,

  view: (body) => ({
    system: body.messages.filter(({ role }) => role === "system").map((message) => partsOf(message).text).join("\n"),
    tools: (body.tools ?? []).flatMap((tool) => (tool.type === "function" ? tool.function.name : [])),
    messages: body.messages.flatMap(seen),
  }),

  *objections({ body }) {
    if (body.tools?.length === 0) yield "tools is an empty list";
    if (body.tool_choice && !body.tools) yield "tool_choice is set without tools";
    const validId = body.model.startsWith("mistral") ? /^[a-z0-9]{9}$/i : /^.{1,40}$/;
    for (const [position, message] of body.messages.entries()) {
      if (message.role === "tool" && partsOf(message).images.length > 0) yield "a tool message holds an image";
      if (message.role !== "assistant") continue;
      const calls = message.tool_calls ?? [];
      if (!message.content && calls.length === 0) yield `message ${position} is empty`;
      for (const { id } of calls) if (!validId.test(id)) yield `the call id "${id}" is not valid`;
      if (body.model.startsWith("deepseek") && calls.length > 0 && message.reasoning_content === undefined) {
        yield `message ${position} has calls and no reasoning_content`;
      }
    }
  },

  *events({ blocks, stop, usage }) {
    yield chunk({ role: "assistant", content: "" });
    let index = 0;
    for (const block of blocks) {
      if (block.type === "call") {
        const start = { index, id: block.id, type: "function", function: { name: block.name, arguments: "" } };
        yield chunk({ tool_calls: [start] });
        for (const piece of block.deltas) yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
        index++;
      } else {
        for (const piece of block.deltas) {
          yield chunk({ [block.type === "text" ? "content" : "reasoning_content"]: piece });
        }
      }
    }
    if (!stop) return;
    yield chunk({}, FINISH_REASONS[stop]);
    yield dataEvent({
      choices: [],
      usage: {
        prompt_tokens: usage.input_tokens,
        completion_tokens: usage.output_tokens,
        prompt_tokens_details: {
          cached_tokens: usage.cached_input_tokens,
          cache_write_tokens: usage.cache_write_input_tokens,
        },
        completion_tokens_details: { reasoning_tokens: usage.reasoning_output_tokens },
      },
    });
    yield "data: [DONE]\n\n";
  },

  error: (status, message) => ({ error: { message, type: status < 500 ? "invalid_request_error" : "server_error" } }),
};

import type {
  ContentBlockParam,
  MessageCreateParams,
  MessageParam,
  ToolResultBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import { type Dialect, namedEvent, type PlayedBlock, type SeenMessage, sign } from "./dialect.ts";

type Content = MessageParam["content"] | ToolResultBlockParam["content"];
type AnyBlock = Exclude<Content, string | undefined>[number];

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const blocksOf = (content: Content = []): AnyBlock[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const textIn = (blocks: AnyBlock[]) => blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");

const imagesIn = (blocks: AnyBlock[]) =>
  blocks.flatMap((block) => (block.type === "image" && block.source.type === "base64" ? block.source.data : []));

function seen({ role, content }: MessageParam): SeenMessage[] {
  const blocks = blocksOf(content);
  if (role === "assistant") {
    const reasoning = blocks.map((block) => (block.type === "thinking" ? block.thinking : "")).join("");
    const calls = blocks.filter((block) => block.type === "tool_use").map(({ id, name, input }) => ({
      id,
      name,
      input,
    }));
    return [{ role, text: textIn(blocks), reasoning, calls }];
  }
  const results = blocks.filter((block) => block.type === "tool_result").map((result): SeenMessage => {
    const parts = blocksOf(result.content);
    const isError = result.is_error ?? false;
    return { role: "tool", callId: result.tool_use_id, text: textIn(parts), images: imagesIn(parts), isError };
  });
  if (results.length === blocks.length) return results;
  return [...results, { role: "user", text: textIn(blocks), images: imagesIn(blocks) }];
}

const withoutCacheMarks = (key: string, value: unknown) => (key === "cache_control" ? undefined : value);

/** As on the newest models, a signature binds the system prompt, the tools and every earlier message. */
const signature = ({ model, system, tools, messages }: MessageCreateParams, position: number, thinking: string) =>
  sign(model, JSON.stringify([system, tools, messages.slice(0, position)], withoutCacheMarks), thinking);

function* blockObjections(block: AnyBlock, body: MessageCreateParams, position: number): Generator<string> {
  if (block.type === "text" && !block.text.trim()) yield "a text block is blank";
  if (block.type === "tool_use" && !/^[\w-]+$/.test(block.id)) yield `the call id "${block.id}" is not valid`;
  if (block.type === "thinking" && block.signature !== signature(body, position, block.thinking)) {
    yield `the signature in message ${position} is foreign, altered or bound to a different conversation`;
  }
  if (block.type !== "tool_result") return;
  if (block.is_error && !block.content?.length) yield "an error result is empty";
  if (block.is_error && imagesIn(blocksOf(block.content)).length > 0) yield "an error result holds an image";
  for (const part of blocksOf(block.content)) yield* blockObjections(part, body, position);
}

function streamed(block: PlayedBlock): { start: Partial<ContentBlockParam>; type: string; field: string } {
  if (block.type === "call") {
    const start = { type: "tool_use", id: block.id, name: block.name, input: {} } as const;
    return { start, type: "input_json_delta", field: "partial_json" };
  }
  if (block.type === "text") return { start: { type: "text", text: "" }, type: "text_delta", field: "text" };
  return { start: { type: "thinking", thinking: "", signature: "" }, type: "thinking_delta", field: "thinking" };
}

/** Anthropic Messages. */
export const messages: Dialect<MessageCreateParams> = {
  contentType: "text/event-stream",
  keepAlive: namedEvent("ping"),

  view: (body) => ({
    system: textIn(blocksOf(body.system)),
    tools: (body.tools ?? []).flatMap((tool) => ("name" in tool ? tool.name : [])),
    messages: body.messages.flatMap(seen),
  }),

  *objections({ body }) {
    if (!body.max_tokens) yield "max_tokens is missing";
    if (body.thinking?.type === "enabled" && body.thinking.budget_tokens >= body.max_tokens) {
      yield "the thinking budget is not below max_tokens";
    }
    const blocks = [body.system, ...body.messages.map(({ content }) => content)].flatMap(blocksOf);
    if (blocks.filter((block) => "cache_control" in block).length > 4) {
      yield "more than four blocks are marked for caching";
    }
    if (body.tool_choice && !body.tools?.length) yield "tool_choice is set without tools";
    if (body.messages.at(-1)?.role !== "user") yield "the last message is not the user's";
    for (const [position, { content }] of body.messages.entries()) {
      if (content.length === 0) yield `message ${position} is empty`;
      for (const block of blocksOf(content)) yield* blockObjections(block, body, position);
    }
  },

  *events({ id, blocks, stop, usage }, request) {
    const input = {
      input_tokens: usage.input_tokens - usage.cached_input_tokens - usage.cache_write_input_tokens,
      cache_read_input_tokens: usage.cached_input_tokens,
      cache_creation_input_tokens: usage.cache_write_input_tokens,
    };
    const message = { id, type: "message", role: "assistant", content: [], usage: { ...input, output_tokens: 1 } };
    yield namedEvent("message_start", { message });
    for (const [index, block] of blocks.entries()) {
      const { start, type, field } = streamed(block);
      yield namedEvent("content_block_start", { index, content_block: start });
      for (const piece of block.deltas) {
        yield namedEvent("content_block_delta", { index, delta: { type, [field]: piece } });
      }
      if (block.unfinished) return;
      if (block.type === "reasoning") {
        const signed = signature(request.body, request.body.messages.length, block.deltas.join(""));
        yield namedEvent("content_block_delta", { index, delta: { type: "signature_delta", signature: signed } });
      }
      yield namedEvent("content_block_stop", { index });
    }
    if (!stop) return;
    const output = {
      output_tokens: usage.output_tokens,
      output_tokens_details: { thinking_tokens: usage.reasoning_output_tokens },
    };
    yield namedEvent("message_delta", { delta: { stop_reason: stop }, usage: output });
    yield namedEvent("message_stop");
  },

  error: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
};

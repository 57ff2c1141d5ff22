import type * as OpenAI from "openai/resources/chat/completions";
import { type Block, type Part, textOf, textPart, type ToolSpec } from "../../protocol/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import { chatReader, type Chunk } from "./chat-reader.ts";
import { CACHE_MARK, type Codec, dataUrl, joined, snappedEffort, unlessEmpty, wellFormedJson } from "./codec.ts";

type ChatMessage = OpenAI.ChatCompletionMessageParam;

/** Tools as chat completions lists them, which Ollama does too. */
export const functionTools = (tools: readonly ToolSpec[]): OpenAI.ChatCompletionFunctionTool[] | undefined =>
  unlessEmpty(tools.map(({ name, description, schema }) => (
    { type: "function", function: { name, description, parameters: schema } }
  )));

/** Many servers take only a string, so a list is sent only where there is a picture. */
function encodeParts(parts: Part[]): string | OpenAI.ChatCompletionContentPart[] {
  if (parts.every((part) => part.type === "text")) return textOf(parts);
  return parts.map((part) =>
    part.type === "text" ? { type: "text", text: part.text } : { type: "image_url", image_url: { url: dataUrl(part) } }
  );
}

/** Reasoning goes back in the field that it came in, and in its signed form where it has one. */
function replayedReasoning(blocks: Block[], { quirks, without }: Endpoint): object {
  if (without?.includes("replayed_reasoning")) return {};
  const kept = (name: string) => blocks.map((block) => block.opaque?.[name]).findLast(Boolean);
  const [reasoning_details, thinking_blocks] = [kept("reasoning_details"), kept("thinking_blocks")];
  if (reasoning_details || thinking_blocks) return { reasoning_details, thinking_blocks };
  const field = kept("field") as string | undefined ?? quirks.replayReasoning;
  const text = joined(blocks, "reasoning");
  if (field !== "content") return field ? { [field]: text } : {};
  const said = joined(blocks, "text");
  return { content: [{ type: "thinking", thinking: [textPart(text)] }, ...said ? [textPart(said)] : []] };
}

function encodeAssistant(blocks: Block[], endpoint: Endpoint): ChatMessage {
  const calls = blocks.filter((block) => block.type === "tool_call").map(({ id, name, input, opaque }) => (
    {
      id,
      type: "function",
      function: { name, arguments: wellFormedJson(input) },
      extra_content: opaque?.extra_content,
    } as const
  ));
  return {
    role: "assistant",
    content: joined(blocks, "text") || null,
    ...replayedReasoning(blocks, endpoint),
    tool_calls: unlessEmpty(calls),
  };
}

/** Chat completions, with the endpoint's quirks. */
export function chat(endpoint: Endpoint): Codec<Chunk> {
  const { quirks } = endpoint;
  // Routers pass the mark on to Claude, which caches nothing without it. Only a block can carry one.
  const marksCache = endpoint.promptCaching && /claude|anthropic\//i.test(endpoint.wireId);
  const markable = <Content>(content: Content | string) =>
    marksCache && typeof content === "string" ? [textPart(content)] : content;
  return {
    path: "/chat/completions",
    framing: "events",
    validCallId: quirks.shortCallIds ? /^[a-z0-9]{9}$/i : /^[\w.:-]{1,40}$/,

    body({ system, tools, effort: wanted, sessionId }): OpenAI.ChatCompletionCreateParamsStreaming {
      const effort = snappedEffort(endpoint, wanted);
      const content = marksCache ? [{ ...textPart(system), ...CACHE_MARK }] : system;
      return {
        model: endpoint.wireId,
        stream: true,
        stream_options: endpoint.without?.includes("stream_options") ? undefined : { include_usage: true },
        [quirks.capField ?? "max_tokens"]: endpoint.maxOutputTokens ?? endpoint.usualCap,
        ...(quirks.effort ? quirks.effort(effort) : { reasoning_effort: effort }),
        ...quirks.body?.(sessionId),
        tools: functionTools(tools),
        messages: system ? [{ role: "system", content }] : [],
      };
    },
    forbidTools: { tool_choice: "none" } satisfies Partial<OpenAI.ChatCompletionCreateParams>,

    user(parts, after): ChatMessage[] {
      const message = { role: "user", content: markable(encodeParts(parts)) } as const;
      // The template that wants short ids, Mistral's, also wants the assistant to speak after a tool has.
      return quirks.shortCallIds && after === "tool" ? [{ role: "assistant", content: "Noted." }, message] : [message];
    },
    assistant: (blocks) => [encodeAssistant(blocks, endpoint)],
    results: (results): ChatMessage[] =>
      results.map(({ callId, content }) => ({
        role: "tool",
        tool_call_id: callId,
        content: markable(textOf(content)),
      })),
    marksCache,
    reader: chatReader,
  };
}
